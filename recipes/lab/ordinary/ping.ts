import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { bareHost } from "../servers/plain.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["iputils-ping"];

const prints = /rtt min/;

export const scenarios = [
  scenario("flood-option", bareHost, { runs: 4, snapLength: 128, seconds: [20, 30] }, (run) => {
    const { count, size } = run.note({ count: run.whole(1000, 50_000), size: run.pick([56, 56, 1400]) });
    return routine(run, `ping -qnf -c ${count} -s ${size} -w ${run.seconds} ${SERVER}`, { every: [60, 60], prints });
  }),
  scenario("steady", bareHost, { runs: 3 }, (run) => {
    const { gap, size } = run.note({ gap: run.pick([0.01, 0.2, 1]), size: run.pick([56, 1000, 4000]) });
    return routine(run, `ping -qn -i ${gap} -s ${size} -w ${run.seconds} ${SERVER}`, {
      every: [100, 100],
      mostClients: 4,
      prints,
    });
  }),
];
