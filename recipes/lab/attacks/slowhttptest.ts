import { scenario } from "../scenario.ts";
import { web } from "../servers/web.ts";
import { attack } from "../stories/attack.ts";
import { SYNS } from "../stories/flooding.ts";

export const packages = ["slowhttptest"];

const STYLES = {
  "slow-headers": ["-H", "/"],
  "slow-body": ["-B -s 8192", "/app/orders/1"],
  "slow-read": ["-X -w 512 -y 1024 -n 5 -z 32 -k 3", "/albums/0.html"],
};

export const scenarios = Object.entries(STYLES).map(([name, [options, path]]) =>
  scenario(name, web(), { truth: "slow-http", runs: 4, seconds: [45, 120] }, async (run, site) => {
    const attacker = await run.attacker();
    const { connections, rate, gap } = run.note({
      connections: run.whole(150, 1000),
      rate: run.whole(15, 200),
      gap: run.whole(3, 15),
    });
    const load = `-c ${connections} -r ${rate} -i ${gap} -l ${run.seconds}`;
    await attack(run, site, () =>
      attacker.runFor(run.seconds + 10, `slowhttptest ${options} ${load} -u ${site.url}${path}`),
    );
    run.expectPackets(`src host ${attacker.address} and ${SYNS}`, 140);
  }),
);
