import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { type Ssh, sshd } from "../servers/ssh.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["ansible-core"];

const TASKS = [
  { ping: {} },
  { command: "uptime" },
  { copy: { content: "on", dest: "~/{{ inventory_hostname }}" } },
  { stat: { path: "/etc" } },
];

function play(run: Run, { user, password }: Ssh, hosts: readonly string[], shared: boolean): Promise<void> {
  const { pipelining, byPassword } = run.note({ pipelining: run.chance(0.5), byPassword: run.chance(0.3) });
  put(
    "ansible.cfg",
    `[defaults]
    remote_user = ${user}
    host_key_checking = false
    interpreter_python = /usr/bin/python3
    [ssh_connection]
    pipelining = ${pipelining}
    ssh_args = ${shared ? "-o ControlMaster=auto -o ControlPersist=10s" : "-o ControlMaster=no"} ${byPassword ? "-o PubkeyAuthentication=no" : ""}`,
  );
  put("play.json", JSON.stringify([{ hosts: "all", gather_facts: false, tasks: TASKS }]));
  return routine(
    run,
    `ansible-playbook -i ${hosts}, ${byPassword ? `-e ansible_password=${password}` : ""} play.json`,
    { every: [20, 40] },
  );
}

export const scenarios = [
  scenario("shared-connection", sshd, {}, (run, ssh) => play(run, ssh, [SERVER], true)),
  scenario("connection-for-each-step", sshd, { runs: 3 }, (run, ssh) => play(run, ssh, [SERVER], false)),
  scenario("many-hosts", sshd, { ipv4Only: true, heavy: true, seconds: [20, 30] }, async (run, ssh) => {
    await run.network.populateSubnet(run.whole(6, 14));
    await play(run, ssh, run.network.serverAddresses, true);
  }),
];
