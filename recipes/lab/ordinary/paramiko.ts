import { SERVER } from "../rig/network.ts";
import { python } from "../stories/routine.ts";
import { sshClientScenarios } from "../stories/ssh-clients.ts";

export const packages = ["python3-paramiko"];

export const scenarios = sshClientScenarios(
  async (_, { port, user, key }) =>
    (password) =>
      python("ssh_job.py", SERVER, port, user, password ?? key),
);
