import assert from "node:assert/strict";
import { type Run, sleep } from "../rig/run.ts";
import { type LoginService, type Scenario, type Server, type Service, scenario } from "../scenario.ts";
import { newPassword } from "../servers/accounts.ts";
import { routine } from "./routine.ts";

// What goes wrong for innocent clients, whichever program they are.

export type Outage = "refused" | "dropped";
export const OUTAGES: Outage[] = ["refused", "dropped"];

/** The fewest slips of a person who mistypes, and of one who has forgotten the password. Each makes up to three more. */
export const SLIPS = { mistyped: 1, forgotten: 4 };

/** What a person types: some slips, and then the password unless they give up. */
export function typedPasswords(run: Run, password: string, fewest = SLIPS.mistyped) {
  const { slips, givesUp } = run.note({ slips: fewest + run.random.below(4), givesUp: run.chance(0.3) });
  const wrong = Array.from({ length: slips }, () =>
    password.replace(run.pick([...password]), run.pick(["", "Q", "ZZ"])),
  );
  return { typed: givesUp ? wrong : [...wrong, password], slips, givesUp };
}

/** A person who runs a command again after each mistyped password. */
export async function mistype(run: Run, service: LoginService, login = service.login, fewest?: number): Promise<void> {
  const client = await run.client();
  const { typed, slips, givesUp } = typedPasswords(run, service.password, fewest);
  for (const password of typed) {
    await client.attempt(login(password));
    await sleep(run.scale(1.5, 8));
  }
  // Some programs send a refused password again by a second method.
  run.expectLogins(client, { wrong: [slips, 3 * slips], right: givesUp ? [0, 0] : [1] });
}

/** Changes the password part of the way through the run. */
export async function changePasswordLater(run: Run, service: LoginService): Promise<void> {
  await sleep(run.note({ changedAfter: Math.round(run.seconds * run.between(0.25, 0.45)) }).changedAfter);
  await service.changePassword(newPassword(run));
}

/** A job that logs in again and again with the password that it was given, before and after that is changed. */
export async function keepOldPassword(run: Run, service: LoginService, login = service.login): Promise<void> {
  const client = await run.client();
  const { interval } = run.note({ interval: run.seconds / run.whole(15, 60) });
  await client.sh(login(service.password));
  const job = run.every(interval, () => client.attempt(login(service.password)));
  await Promise.all([job, changePasswordLater(run, service)]);
  run.expectLogins(client, { wrong: [4], right: [1] });
}

/** The same job, or several at once, whose password was changed before the recording began. */
export async function useStalePassword(run: Run, service: LoginService, login = service.login): Promise<void> {
  const client = await run.client();
  const { interval, atOnce } = run.note({
    stale: true,
    interval: run.seconds / run.whole(12, 40),
    atOnce: run.pick([1, 1, 3]),
  });
  const command = login(newPassword(run));
  await Promise.all(Array.from({ length: atOnce }, () => run.every(interval, () => client.attempt(command))));
  run.expectLogins(client, { wrong: [6], right: [0, 0] });
}

/** Takes the service away for much of the run: its program is stopped, or its host falls silent. */
export async function outage(run: Run, service: Pick<Service, "daemon">, kind: Outage): Promise<void> {
  const { downAfter, downFor } = run.note({
    downAfter: Math.round(run.seconds * run.between(0.15, 0.25)),
    downFor: Math.round(run.seconds * run.between(0.3, 0.6)),
  });
  await sleep(downAfter);
  const restore =
    kind === "dropped"
      ? await run.server.drop("input", "meta l4proto { tcp, udp }")
      : await service.daemon.stop().then(() => () => service.daemon.start());
  await sleep(downFor);
  await restore();
}

/** Clients that keep running a command while its server goes down and comes back. */
export async function retryThroughOutage(
  run: Run,
  service: Service,
  kind: Outage,
  command = service.visit.command,
): Promise<void> {
  const { clients, interval } = run.note({ clients: run.whole(1, 4), interval: run.scale(0.3, 3) });
  const results = new Set<boolean>();
  const retrying = run.clients(clients, (client) =>
    run.every(interval, async () => results.add((await client.attempt(command, 6)).ok)),
  );
  await Promise.all([retrying, outage(run, service, kind)]);
  assert.equal(results.size, 2, "the command should have both worked and failed");
}

/** What any client that has a password goes through: logins that work, slips, and a password changed under it. */
export function loginScenarios<Target extends LoginService>(
  server: Server<Target>,
  command = (service: Target, password: string): string => service.login(password),
  { runs = 1, longRuns = 0 } = {},
): Scenario[] {
  const loginTo = (service: Target) => (password: string) => command(service, password);
  return [
    scenario(`${server.name}-logins`, server, { runs, longRuns }, async (run, service) => {
      await routine(run, command(service, service.password), { every: [0.5, 6], mostClients: 4 });
      run.afterwards(({ clients }) => assert(clients.every(({ rightPasswords }) => rightPasswords > 0)));
    }),
    scenario(`${server.name}-mistyped`, server, { runs }, (run, service) => mistype(run, service, loginTo(service))),
    scenario(`${server.name}-password-changed`, server, { runs, longRuns, seconds: [90, 150] }, (run, service) =>
      keepOldPassword(run, service, loginTo(service)),
    ),
    scenario(`${server.name}-forgotten`, server, { runs }, (run, service) =>
      mistype(run, service, loginTo(service), SLIPS.forgotten),
    ),
    scenario(`${server.name}-password-stale`, server, { runs, seconds: [60, 90] }, (run, service) =>
      useStalePassword(run, service, loginTo(service)),
    ),
  ];
}
