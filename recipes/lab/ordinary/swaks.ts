import { SERVER } from "../rig/network.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { mail } from "../servers/mail.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["swaks", "libnet-ssleay-perl", "libio-socket-inet6-perl"];

const swaks = ({ port, tls }: LoginService, to = "b@lab.test"): string =>
  `swaks -s ${SERVER} -p ${port} ${tls ? "--tls" : ""} -f a@lab.test -t ${to}`;

export const scenarios = [
  ...[mail("smtp"), mail("smtp", "starttls")].flatMap((server) =>
    loginScenarios(server, (smtp, password) => `${swaks(smtp)} -au ${smtp.user} -ap ${password}`),
  ),
  scenario("relay-refused", mail("smtp"), {}, (run, smtp) =>
    routine(run, swaks(smtp, "b@elsewhere.example"), { every: [1, 6], prints: /Relay access denied/ }),
  ),
];
