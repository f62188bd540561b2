import type { ScenarioOptions } from "../rig/plan.ts";
import type { Run } from "../rig/run.ts";
import { type Scenario, scenario } from "../scenario.ts";
import { expectRequests, type Web, web } from "../servers/web.ts";
import { attack } from "./attack.ts";

/** From the package `dirb`. */
export const WORD_LIST = "/usr/share/dirb/wordlists/common.txt";

/** A tool that is let loose on the site, and must draw some tens of answers whose status matches. */
export function probing(
  name: string,
  options: ScenarioOptions & { tls?: boolean },
  status: RegExp,
  command: (run: Run, site: Web) => string,
): Scenario {
  return scenario(name, web({ tls: options.tls }), options, async (run, site) => {
    const attacker = await run.attacker();
    const call = command(run, site);
    await attack(run, site, () => attacker.runFor(run.seconds, call));
    expectRequests(run, site, 40, status);
  });
}

/** A search for hidden paths, at full speed and with a pause, in seconds, between requests. */
export function webScans(command: (url: string, threads: number, pause: number) => string): Scenario[] {
  const truth = "web-scan";
  return [
    probing("fast-http", { truth, tls: false, runs: 1, seconds: [20, 40] }, /404/, (run, { url }) =>
      command(url, run.whole(8, 40), 0),
    ),
    probing("fast-https", { truth, tls: true, runs: 1, seconds: [20, 40] }, /404/, (run, { url }) =>
      command(url, run.whole(8, 40), 0),
    ),
    probing("slow", { truth, seconds: [200, 600] }, /404/, (run, { url }) =>
      command(url, 1, run.note({ pause: run.whole(1, 4) }).pause),
    ),
  ];
}
