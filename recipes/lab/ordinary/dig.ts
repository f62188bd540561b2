import { scenario } from "../scenario.ts";
import { dnsmasq, nameServer, questions, unbound } from "../servers/dns.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["bind9-dnsutils"];

export const scenarios = [
  scenario("bursts", nameServer(unbound), { runs: 4 }, (run) => {
    const list = questions(run, run.whole(30, 200));
    const burst = `seq ${run.whole(1, 8)} | xargs -P 8 -I{} dig +short @${run.server.address} -f ${list}`;
    return routine(run, burst, { every: [5, 20], mostClients: 3, prints: /^203\.0\.113/m });
  }),
  scenario("bursts-over-tcp", nameServer(dnsmasq), {}, (run) => {
    run.port("dns", 53);
    return routine(run, `dig +short +tcp @${run.server.address} -f ${questions(run, run.whole(30, 150))}`, {
      every: [5, 20],
      prints: /^203\.0\.113/m,
    });
  }),
];
