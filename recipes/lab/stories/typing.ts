import type { Host } from "../rig/host.ts";
import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";

/** Answers ssh's prompts as a person does, after a pause. ssh asks three times, and is then started again. */
export async function typeAtPrompts(run: Run, client: Host, target: string, typed: string[]): Promise<void> {
  const queue = put(`/srv/typed-${run.random.below(1e9)}`, typed.join("\n"));
  const person = put(
    `${queue}.sh`,
    `#!/bin/sh
    sleep ${run.between(1, 4).toFixed(1)}
    test -s ${queue} || kill -INT $PPID
    head -1 ${queue}; sed -i 1d ${queue}`,
    0o755,
  );
  await client.attempt(`export SSH_ASKPASS=${person} SSH_ASKPASS_REQUIRE=force
    while test -s ${queue}; do ssh -tt -o PubkeyAuthentication=no ${target} 'uptime; sleep 3' || sleep 2; done`);
}
