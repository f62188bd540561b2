import type { Host } from "../rig/host.ts";
import { SERVER } from "../rig/network.ts";
import { type Run, sleep } from "../rig/run.ts";
import type { LoginService } from "../scenario.ts";
import { newPassword } from "../servers/accounts.ts";
import type { Ssh } from "../servers/ssh.ts";
import { typeAtPrompts } from "./typing.ts";

// Innocent clients that fail as often as the sources of a spread attack, and in company.

const STAFF = ["ann", "roberto", "christina.m", "dev", "li.wei", "omar", "petra", "sam", "tunde"];
const SPELLINGS = ["ann", "asmith", "ann.smith", "smith", "anns", "ann_smith"];

/** The names that a person gives, one for each time that they start ssh. */
export const MUDDLES = {
  owner: (_: Run, { user }: Ssh) => [user, user, user],
  "wrong-name": (run: Run) => Array<string>(3).fill(run.pick(["root", "admin"])),
  spellings: (run: Run) => SPELLINGS.slice(0, run.whole(5, 6)),
};

const loginAs = (user: string, password: string): string =>
  `sshpass -p ${password} ssh -o PubkeyAuthentication=no ${user}@${SERVER} true`;

/** A person at a new address fails five to nine times, while strangers guess at the first name that they give. */
export async function muddleAmidGuessers(run: Run, ssh: Ssh, names: string[]): Promise<void> {
  const guess = async (): Promise<void> => {
    const attacker = await run.attacker();
    const interval = run.between(20, 45);
    await sleep(run.between(0, interval));
    await run.every(interval, () => attacker.attempt(loginAs(names[0], newPassword(run))));
  };
  const muddle = async (): Promise<void> => {
    const person = await run.client("openssh");
    await sleep(45);
    for (const name of names) {
      const typed = Array.from({ length: names.length > 3 ? 1 : run.whole(2, 3) }, (_, at) => `${ssh.password}${at}`);
      await typeAtPrompts(run, person, `${name}@${SERVER}`, typed);
      await sleep(run.scale(2, 30));
    }
    run.expectLogins(person, { wrong: [5, 9], right: [0, 0] });
  };
  await Promise.all([muddle(), ...Array.from({ length: 10 }, guess)]);
}

/** Workers that each retry one password on a timer, and then give up. */
async function retry(run: Run, service: LoginService, workers: Host[], tries: number): Promise<void> {
  const { interval } = run.note({ interval: run.between(18, 22), tries });
  const work = async (worker: Host): Promise<void> => {
    await sleep(run.between(0, interval));
    await run.every(interval, () => worker.attempt(service.login(service.password)), (tries - 0.5) * interval);
    run.expectLogins(worker, { wrong: [5] });
  };
  await Promise.all(workers.map(work));
}

const hosts = (count: number, make: () => Promise<Host>): Promise<Host[]> =>
  Promise.all(Array.from({ length: count }, make));

/** A fleet on many networks whose password is changed. Most of its workers start afterwards, at new addresses. */
export async function changeFleetPassword(run: Run, service: LoginService): Promise<void> {
  const workers = await hosts(10, () => run.client());
  for (const worker of workers.slice(0, 3)) await worker.sh(service.login(service.password));
  await service.changePassword(newPassword(run));
  await retry(run, service, workers, run.whole(7, 12));
}

/** A fleet whose password was changed before the recording began: on one network, or on many. */
export async function runStaleFleet(run: Run, service: LoginService, isScattered: boolean): Promise<void> {
  const first = await run.client();
  const others = await hosts(9, () => run.client(undefined, isScattered ? undefined : first));
  run.note({ stale: true });
  await retry(run, { ...service, password: newPassword(run) }, [first, ...others], run.whole(5, 8));
}

/** The server forgets its accounts, as when its directory is down, and their owners come from one new address. */
export async function breakDirectory(run: Run, { password }: Ssh): Promise<void> {
  const staff = STAFF.slice(0, run.note({ people: run.whole(6, 9) }).people);
  const [before, office] = await hosts(2, () => run.client());
  for (const user of staff) {
    await run.server.sh(`useradd -N ${user}; echo ${user}:${password} | chpasswd`);
    await before.sh(loginAs(user, password));
  }
  await run.server.sh(staff.map((user) => `userdel -f ${user}`).join("\n"));
  const arrive = async (user: string): Promise<void> => {
    await sleep(run.between(0, run.seconds));
    await typeAtPrompts(run, office, `${user}@${SERVER}`, Array(run.whole(1, 3)).fill(password));
  };
  await Promise.all(staff.map(arrive));
  run.expectLogins(office, { wrong: [staff.length], right: [0, 0] });
}
