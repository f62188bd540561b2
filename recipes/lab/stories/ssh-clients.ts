import type { Run } from "../rig/run.ts";
import { type Scenario, scenario } from "../scenario.ts";
import { type Ssh, sshd } from "../servers/ssh.ts";
import { keepOldPassword, mistype, useStalePassword } from "./mishaps.ts";
import { routine } from "./routine.ts";

/** What any SSH client goes through. `prepare` gives its command, which uses the key unless it is given a password. */
export function sshClientScenarios(
  prepare: (run: Run, ssh: Ssh) => Promise<(password?: string) => string>,
): Scenario[] {
  const every = [0.7, 5] as const;
  return [
    scenario("key-logins", sshd, {}, async (run, ssh) => routine(run, (await prepare(run, ssh))(), { every })),
    scenario("password-logins", sshd, {}, async (run, ssh) =>
      routine(run, (await prepare(run, ssh))(ssh.password), { every }),
    ),
    scenario("mistyped", sshd, {}, async (run, ssh) => mistype(run, ssh, await prepare(run, ssh))),
    scenario("password-changed", sshd, { seconds: [60, 120] }, async (run, ssh) =>
      keepOldPassword(run, ssh, await prepare(run, ssh)),
    ),
    scenario("password-stale", sshd, { seconds: [60, 90] }, async (run, ssh) =>
      useStalePassword(run, ssh, await prepare(run, ssh)),
    ),
  ];
}
