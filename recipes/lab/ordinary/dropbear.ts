import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { keepOldPassword, mistype, useStalePassword } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["dropbear-bin"];

const dbclient = ({ port, user }: { port: number; user: string }, options = ""): string =>
  `dbclient -y ${options} -p ${port} ${user}@${SERVER} uptime`;

export const scenarios = [sshd, dropbear].flatMap((server) => [
  scenario(`${server.name}-key-logins`, server, {}, async (run, ssh) => {
    await run.server.sh(`dropbearconvert openssh dropbear ${ssh.key} converted`);
    await routine(run, dbclient(ssh, "-i converted"), { every: [0.5, 5] });
  }),
  scenario(`${server.name}-mistyped`, server, {}, (run, ssh) =>
    mistype(run, ssh, (typed) => `sshpass -p ${typed} ${dbclient(ssh)}`),
  ),
  scenario(`${server.name}-password-changed`, server, { runs: 1, seconds: [60, 120] }, (run, ssh) =>
    keepOldPassword(run, ssh, (kept) => `DROPBEAR_PASSWORD=${kept} ${dbclient(ssh)}`),
  ),
  scenario(`${server.name}-password-stale`, server, { seconds: [60, 90] }, (run, ssh) =>
    useStalePassword(run, ssh, (kept) => `DROPBEAR_PASSWORD=${kept} ${dbclient(ssh)}`),
  ),
]);
