import assert from "node:assert/strict";
import { type Run, sleep } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { dropbear, REMOTE_COMMANDS, type Ssh, sshd } from "../servers/ssh.ts";
import { breakDirectory, changeFleetPassword, runStaleFleet } from "../stories/lookalikes.ts";
import {
  keepOldPassword,
  OUTAGES,
  retryThroughOutage,
  SLIPS,
  typedPasswords,
  useStalePassword,
} from "../stories/mishaps.ts";
import { typeAtPrompts } from "../stories/typing.ts";

export const packages = ["openssh-client"];

async function keyLogins(run: Run, { target }: Ssh): Promise<void> {
  const client = await run.client();
  const { interval } = run.note({ interval: run.seconds / run.whole(20, 120) });
  await run.every(interval, () => client.sh(`ssh ${target} ${run.pick(REMOTE_COMMANDS)}`));
  run.expectLogins(client, { right: [3] });
}

async function mistyped(run: Run, ssh: Ssh, fewest?: number): Promise<void> {
  const client = await run.client();
  const { typed, slips, givesUp } = typedPasswords(run, ssh.password, fewest);
  await typeAtPrompts(run, client, ssh.target, typed);
  run.expectLogins(client, { wrong: [slips, slips], right: givesUp ? [0, 0] : [1, 1] });
}

export const scenarios = [
  scenario("key-logins", sshd, { runs: 6, longRuns: 1 }, keyLogins),
  scenario("key-logins-to-dropbear", dropbear, {}, keyLogins),
  scenario("password-logins", sshd, { runs: 4 }, async (run, { login, password }) => {
    const client = await run.client();
    await run.every(run.note({ interval: run.scale(0.5, 4) }).interval, () => client.sh(login(password)));
    run.expectLogins(client, { right: [3] });
  }),
  scenario("parallel-logins", sshd, { runs: 3 }, async (run, { target }) => {
    const client = await run.client();
    // Past ten at once, sshd drops some unauthenticated connections.
    const { atOnce } = run.note({ atOnce: run.whole(8, 30) });
    await run.every(20, () =>
      client.attempt(`seq ${atOnce} | xargs -P ${atOnce} -I{} sh -c 'ssh ${target} uptime || true'`),
    );
    run.expectLogins(client, { right: [8] });
  }),
  scenario("agent-with-wrong-keys", sshd, { runs: 6 }, async (run, { target, key, password }) => {
    const client = await run.client();
    const { wrongKeys, thenPassword } = run.note({ wrongKeys: run.whole(2, 5), thenPassword: run.chance(0.35) });
    await client.serve("ssh-agent -D -a /run/agent", { ready: "test -S /run/agent" });
    await client.sh(`export SSH_AUTH_SOCK=/run/agent
      for n in $(seq ${wrongKeys}); do ssh-keygen -q -N "" -t ${run.pick(["ed25519", "ecdsa"])} -f other$n; ssh-add other$n; done
      ${thenPassword ? "" : `ssh-add ${key}`}
      rm ${key} ${key}.pub`);
    await run.every(run.scale(1, 6), async () => {
      const log = await client.sh(
        `SSH_AUTH_SOCK=/run/agent sshpass -P "assword:" -p ${password} ssh -v ${target} uptime`,
      );
      assert(log.split("Offering public key").length > wrongKeys);
    });
    run.expectLogins(client, { right: [3] });
  }),
  scenario("agent-with-too-many-keys", sshd, {}, async (run, { target, key }) => {
    const client = await run.client();
    await client.sh(`for n in $(seq 7); do ssh-keygen -q -N "" -t ed25519 -f other$n; done`);
    for (let left = run.note({ tries: run.whole(1, 4) }).tries; left > 0; left--) {
      const { output } = await client.attempt(`ssh $(printf -- '-i other%s ' $(seq 7)) ${target} uptime`);
      assert.match(output, /Too many authentication failures/);
      await sleep(run.scale(2, 10));
    }
    await client.sh(`ssh -o IdentitiesOnly=yes -i ${key} -tt ${target} 'uptime; sleep 5'`);
  }),
  scenario("mistyped", sshd, { runs: 10 }, mistyped),
  scenario("mistyped-to-dropbear", dropbear, {}, mistyped),
  scenario("forgotten", sshd, { runs: 4 }, (run, ssh) => mistyped(run, ssh, SLIPS.forgotten)),
  scenario("three-people-mistype", sshd, { runs: 4 }, async (run, ssh) => {
    const office = await run.client();
    const { slips } = run.note({ slips: [run.whole(2, 3), run.whole(2, 3), run.whole(1, 3)] });
    const arrive = async (count: number, at: number): Promise<void> => {
      const user = ["ann", "roberto", "christina.m"][at];
      await run.server.sh(`flock /run/accounts sh -c 'useradd -N ${user}; echo ${user}:${ssh.password} | chpasswd'`);
      const typed = Array.from({ length: count }, (_, slip) => `${ssh.password}${slip}`);
      await typeAtPrompts(run, office, ssh.target.replace(ssh.user, user), typed);
    };
    await Promise.all(slips.map(arrive));
    run.expectLogins(office, { wrong: [5], right: [0, 0] });
  }),
  scenario("password-stale", sshd, { seconds: [60, 90] }, useStalePassword),
  // A helper that gives the password is asked again after each refusal.
  scenario("password-stale-in-helper", sshd, { runs: 3, seconds: [60, 90] }, (run, ssh) =>
    useStalePassword(run, ssh, (kept) => {
      const helper = put("/srv/helper", `#!/bin/sh\necho ${kept}`, 0o755);
      return `SSH_ASKPASS=${helper} SSH_ASKPASS_REQUIRE=force ssh -o PubkeyAuthentication=no ${ssh.target} uptime`;
    }),
  ),
  scenario("office-behind-one-address", sshd, { seconds: [60, 120], longRuns: 2 }, async (run, ssh) => {
    const office = await run.client();
    const { people } = run.note({ people: run.whole(8, 20) });
    const slips = Array.from({ length: people }, (_, at) => (at === 0 || run.chance(0.3) ? run.whole(1, 2) : 0));
    const arrive = async (count: number): Promise<void> => {
      await sleep(run.between(0, run.seconds));
      await typeAtPrompts(run, office, ssh.target, [...Array(count).fill(`${ssh.password}x`), ssh.password]);
    };
    await Promise.all(slips.map(arrive));
    const wrong = slips.reduce((sum, count) => sum + count);
    run.expectLogins(office, { wrong: [wrong, wrong], right: [people, people] });
  }),
  scenario("password-changed", sshd, { runs: 4, seconds: [60, 120], longRuns: 2 }, keepOldPassword),
  scenario("fleet-password-changed", sshd, { seconds: [240, 240] }, changeFleetPassword),
  scenario("fleet-password-stale", sshd, { seconds: [160, 160] }, (run, ssh) => runStaleFleet(run, ssh, false)),
  scenario("scattered-fleet-password-stale", sshd, { seconds: [160, 160] }, (run, ssh) =>
    runStaleFleet(run, ssh, true),
  ),
  scenario("directory-down", sshd, { runs: 3, seconds: [20, 60] }, breakDirectory),
  scenario("key-withdrawn", sshd, { seconds: [40, 90] }, async (run, { target, home }) => {
    const client = await run.client();
    const job = `ssh -o BatchMode=yes ${target} uptime`;
    const { interval } = run.note({ interval: run.scale(1, 4) });
    await run.every(interval, () => client.sh(job), run.seconds / 3);
    await run.server.sh(`rm ${home}/.ssh/authorized_keys`);
    await run.every(interval, async () => assert.match((await client.attempt(job)).output, /Permission denied/));
  }),
  scenario("terminal", sshd, { longRuns: 1 }, async (run, { target }) => {
    const client = await run.client();
    const typist = `while [ $SECONDS -lt ${run.seconds} ]; do
      for key in l s ' ' - l ' ' / e t c '\\n'; do printf -- "$key"; sleep 0.$((RANDOM % 3 + 1)); done; sleep $((RANDOM % 12))
      done; echo exit`;
    assert.match(
      await client.sh(`(${typist}) | ssh -tt -o ServerAliveInterval=15 ${target}`, run.seconds + 60),
      /passwd/,
    );
  }),
  ...OUTAGES.map((kind) =>
    scenario(`server-down-${kind}`, sshd, { seconds: [40, 90] }, (run, ssh) => retryThroughOutage(run, ssh, kind)),
  ),
];
