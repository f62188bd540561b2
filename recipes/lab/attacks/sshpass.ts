import { SERVER } from "../rig/network.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { type Batch, guessing, inLoop } from "../stories/guessing.ts";

export const packages = ["sshpass"];

const sshpass = (batch: Batch): string =>
  inLoop(batch, `sshpass -p $password ssh -o PubkeyAuthentication=no $user@${SERVER} true`);

export const scenarios = [
  ...guessing(
    sshd,
    ["fast", "fast", "spray", "steady", "steady", "steady", "spread", "spread", "slow", "slowest"],
    sshpass,
  ),
  ...guessing(dropbear, ["fast", "steady"], sshpass),
];
