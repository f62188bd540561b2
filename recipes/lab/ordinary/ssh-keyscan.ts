import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["openssh-client"];

const prints = /ssh-ed25519|ssh-rsa/;

export const scenarios = [
  ...[sshd, dropbear].map((server) =>
    scenario(`${server.name}-again-and-again`, server, {}, (run, { port }) =>
      routine(run, `ssh-keyscan -p ${port} ${SERVER}`, { every: [1, 15], prints }),
    ),
  ),
  scenario("before-each-deploy", sshd, {}, (run, { port, target }) =>
    routine(run, `ssh-keyscan -p ${port} ${SERVER} > .ssh/known_hosts; ssh ${target} uptime`, { every: [2, 15] }),
  ),
  scenario("inventory", sshd, { ipv4Only: true }, async (run, { port }) => {
    await run.network.populateSubnet(run.whole(8, 30));
    await routine(run, `ssh-keyscan -t rsa,ed25519 -p ${port} ${run.network.serverAddresses.join(" ")}`, {
      every: [20, 60],
      prints,
    });
  }),
];
