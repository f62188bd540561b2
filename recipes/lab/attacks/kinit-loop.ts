import { kerberos } from "../servers/kerberos.ts";
import { guessing, inLoop } from "../stories/guessing.ts";

// None of Debian's guessing tools speaks Kerberos.
export const packages = ["krb5-user"];

export const scenarios = guessing(
  kerberos,
  ["fast", "fast", "spray", "spray", "steady", "steady", "spread", "slow"],
  (batch) => inLoop(batch, "echo $password | kinit -c MEMORY: $user"),
);
