import { SERVER } from "../rig/network.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { MESSAGE, mail } from "../servers/mail.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["msmtp"];

const msmtp = ({ port, tls, user }: LoginService, password: string): string =>
  `msmtp --host=${SERVER} --port=${port} --tls=on --tls-starttls=${tls === "starttls" ? "on" : "off"} --auth=on --user=${user} --passwordeval='echo ${password}' -f a@lab.test b@lab.test < ${MESSAGE}`;

export const scenarios = [
  ...loginScenarios(mail("smtp", "implicit"), msmtp),
  scenario("flushing-a-queue", mail("smtp", "starttls"), { runs: 3 }, (run, smtp) =>
    routine(run, `for n in $(seq ${run.whole(15, 50)}); do ${msmtp(smtp, smtp.password)}; done`, { every: [20, 60] }),
  ),
];
