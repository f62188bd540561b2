import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { type Batch, guessing, inLoop } from "../stories/guessing.ts";
import { MUDDLES, muddleAmidGuessers } from "../stories/lookalikes.ts";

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
  ...Object.entries(MUDDLES).map(([muddle, namesOf]) =>
    scenario(`ssh-beside-${muddle}`, sshd, { truth: "password-guessing", seconds: [130, 170] }, (run, ssh) =>
      muddleAmidGuessers(run, ssh, namesOf(run, ssh)),
    ),
  ),
];
