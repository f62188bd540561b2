import assert from "node:assert/strict";
import type { Host } from "../rig/host.ts";
import type { ScenarioOptions } from "../rig/plan.ts";
import { type Run, sleep } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { type LoginService, type Scenario, type Server, scenario } from "../scenario.ts";
import { newPassword } from "../servers/accounts.ts";
import { attack } from "./attack.ts";

/** One call of a tool, which tries every password in one file on every user in another. */
export interface Batch<Target = LoginService> {
  readonly service: Target;
  readonly users: string;
  readonly passwords: string;
  readonly threads: number;
  readonly ipv6: boolean;
}

const SECONDS = {
  /** As fast as the tool goes, on one account. */
  fast: [45, 80],
  /** One password on many accounts, as fast as one or two threads go. */
  spray: [50, 90],
  /** One to three guesses every few seconds. */
  steady: [70, 180],
  /** From 10 to 30 sources, each of which makes a few guesses. */
  spread: [100, 240],
  /** One guess every 20 to 80 seconds. */
  slow: [400, 1200],
  /** One guess every five minutes. */
  slowest: [4500, 4500],
} as const;
export type Pace = keyof typeof SECONDS;

const NAMES = "admin test guest oracle ubuntu user support info service git pi ftpuser student manager demo".split(" ");
const SHORT_PASSWORDS = "123456 password qwerty letmein welcome admin changeme secret".split(" ");
const FEWEST_WRONG = 10;

async function guess<Target extends LoginService>(
  run: Run,
  service: Target,
  pace: Pace,
  tool: (batch: Batch<Target>) => string,
): Promise<void> {
  // Dropbear's log does not count the guesses at unknown users, and the tools send Redis no name.
  const anyUser = !run.jails.includes("dropbear") && service.protocol !== "redis";
  const { sprayed, account, findsPassword, threads, sources } = run.note({
    pace,
    sprayed: pace === "spray" || (pace !== "fast" && run.chance(0.3) && anyUser),
    account: run.chance(0.3) && anyUser ? run.pick(["root", "admin"]) : service.user,
    findsPassword: run.chance(0.12),
    threads: pace === "fast" ? run.whole(3, 16) : pace === "spray" ? run.whole(2, 4) : 1,
    sources: pace === "spread" ? run.whole(10, 30) : 1,
  });
  const sprayedPassword = newPassword(run);
  let tried = 0;
  const batch = (size: number, last: boolean): string => {
    const numbers = Array.from({ length: size }, () => tried++);
    const numbered = (words: string[]): string[] =>
      numbers.map((at) => `${words[at % words.length]}${Math.floor(at / words.length) || ""}`);
    const passwords = sprayed
      ? [sprayedPassword]
      : numbered(SHORT_PASSWORDS).map((word) => (run.chance(0.6) ? word : newPassword(run)));
    if (last && findsPassword && !sprayed) passwords.push(service.password);
    return tool({
      service,
      users: put(`/srv/users-${tried}`, (sprayed ? numbered(NAMES) : [account]).join("\n")),
      passwords: put(`/srv/passwords-${tried}`, passwords.join("\n")),
      threads,
      ipv6: run.network.ipv6,
    });
  };

  // A tool's exit status differs by tool and by what it found, so the server's record is what counts.
  const inTurns = async (attacker: Host, commands: string[], interval: number): Promise<void> => {
    // A server that delays its refusals can hold a tool far below the pace.
    const deadline = Date.now() + 1500 * SECONDS[pace][1];
    for (const [turn, command] of commands.entries()) {
      if (Date.now() > deadline) return;
      await Promise.all([attacker.attempt(command, 90), turn < commands.length - 1 && sleep(interval)]);
    }
  };
  const attackers = await Promise.all(Array.from({ length: sources }, () => run.attacker()));
  const plays = attackers.map((attacker) => {
    run.expectLogins(attacker, { wrong: [1] });
    if (pace === "fast" || pace === "spray") {
      const command = batch(run.note({ guesses: run.whole(60, 2000) }).guesses, true);
      return () => attacker.attempt(command, run.seconds);
    }
    const turns = { steady: run.whole(14, 50), spread: run.whole(2, 4), slow: run.whole(15, 20), slowest: 15 }[pace];
    const size = pace === "steady" || pace === "spread" ? run.whole(1, 3) : 1;
    const interval = run.seconds / turns;
    if (sources === 1) run.note({ interval, guessesAtATime: size });
    const commands = Array.from({ length: turns }, (_, turn) =>
      batch(size, turn === turns - 1 && attacker === attackers[0]),
    );
    const delay = sources === 1 ? 0 : run.between(0, interval);
    return () => sleep(delay).then(() => inTurns(attacker, commands, interval));
  });
  await attack(run, service, () => Promise.all(plays.map((play) => play())));

  const least = pace === "spread" || pace.startsWith("slow") ? Math.max(FEWEST_WRONG, 0.7 * tried) : FEWEST_WRONG;
  run.afterwards(({ clients }) => {
    const wrong = clients.reduce((sum, client) => sum + (client.role === "attacker" ? client.wrongPasswords : 0), 0);
    assert(wrong >= least, `the server judged only ${wrong} of ${tried} guesses`);
  });
}

/** For Dovecot, which soon takes 15 seconds over each refusal. */
export const PATIENTLY = { seconds: [240, 300] } as const;

/** One run of a tool against a server at each pace that is named, or more if it is named again. */
export function guessing<Target extends LoginService>(
  server: Server<Target>,
  paces: Pace[],
  tool: (batch: Batch<Target>) => string,
  limits: Pick<ScenarioOptions, "ipv4Only" | "usualPorts" | "seconds"> = {},
): Scenario[] {
  return [...new Set(paces)].map((pace) => {
    const runs = paces.filter((named) => named === pace).length;
    const options = { truth: "password-guessing", runs, seconds: SECONDS[pace], ...limits } as const;
    return scenario(`${server.name}-${pace}`, server, options, (run, service) => guess(run, service, pace, tool));
  });
}

/** A shell loop over a batch, for programs that try one password a call. `command` finds `$user` and `$password`. */
export function inLoop({ users, passwords, threads }: Batch, command: string): string {
  return `for user in $(cat ${users}); do sed "s/^/$user /" ${passwords}; done |
    xargs -L 1 -P ${threads} sh -c 'user=$0 password=$1; ${command} || true'`;
}
