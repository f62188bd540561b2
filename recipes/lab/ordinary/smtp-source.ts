import { scenario } from "../scenario.ts";
import { mail } from "../servers/mail.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["postfix"];

export const scenarios = [
  scenario("newsletter", mail("smtp"), { runs: 4 }, (run, { port }) => {
    const { sessions, messages, reuse } = run.note({
      sessions: run.whole(4, 20),
      messages: run.whole(50, 300),
      reuse: run.chance(0.5),
    });
    const load = `-s ${sessions} -m ${messages} -l ${run.whole(1000, 20_000)} ${reuse ? "-d" : ""}`;
    return routine(run, `smtp-source ${load} -f a@lab.test -t b@lab.test [${run.server.address}]:${port}`, {
      every: [20, 60],
    });
  }),
];
