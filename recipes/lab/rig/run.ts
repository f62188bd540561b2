import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { deriveSeed } from "weir-ids";
import { Dice } from "../../../generator/dice.ts";
import type { Client, Log, Login, Port, RunFacts, Span } from "../recordings.ts";
import { Capture } from "./capture.ts";
import { FAIL2BAN_LOG, readBans, startFail2ban } from "./fail2ban.ts";
import type { Host } from "./host.ts";
import { Network } from "./network.ts";
import type { Plan } from "./plan.ts";
import { OUTPUT } from "./sandbox.ts";

export type LoginFrom = Login & { readonly address: string };
type Range = readonly [least: number, most?: number];

/** How many logins a client must turn out to have made. Unless it says otherwise, none of an innocent's is wrong. */
interface ExpectedLogins {
  readonly wrong?: Range;
  readonly right?: Range;
}

const now = (): number => Date.now() / 1000;
export const sleep = (seconds: number): Promise<void> => setTimeout(Math.max(seconds, 0) * 1000);

/** One recording in the making: what a scenario draws from, acts through and reports to. */
export class Run extends Dice {
  readonly network: Network;
  readonly server: Host;
  readonly capture: Capture;
  /** How long the scenario should last. */
  readonly seconds: number;
  /** Each server that has accounts adds a function that reads who tried them. */
  readonly loginReaders: (() => LoginFrom[] | Promise<LoginFrom[]>)[] = [];
  /** fail2ban's jails for the logs that the servers write. */
  readonly jails: string[] = [];
  private readonly parameters = {};
  private readonly ports: Port[] = [];
  private readonly logs = new Map<string, string>();
  private readonly members = new Map<Host, Pick<Client, "role" | "program">>();
  private readonly expectedLogins = new Map<Host, ExpectedLogins>();
  private readonly checks: ((facts: RunFacts) => unknown)[] = [];
  private start = 0;
  private attackEnd = Infinity;

  constructor(private readonly plan: Plan) {
    super(plan.seed);
    this.network = new Network(deriveSeed(plan.seed, 1), plan.delayed, plan.scenario.ipv4Only);
    this.server = this.network.server;
    this.capture = new Capture(this.server);
    this.seconds = this.whole(...plan.seconds);
  }

  /** The seconds that remain. */
  get left(): number {
    return this.start + this.seconds - now();
  }

  /** Keeps drawn parameters for `run.json`, and gives them back. */
  note<Drawn extends object>(drawn: Drawn): Drawn {
    Object.assign(this.parameters, drawn);
    return drawn;
  }

  /** Chooses a service's port, which is sometimes an unusual one. */
  port(service: string, usual: number, unusual: number[] = [], transport: Port["transport"] = "tcp"): number {
    const drawn = unusual.length > 0 && this.chance(0.2) && !this.plan.scenario.usualPorts ? this.pick(unusual) : usual;
    const port = this.ports.some((taken) => taken.port === drawn) ? usual : drawn;
    this.ports.push({ service, transport, port });
    return port;
  }

  keepLog(path: string, format: string): string {
    this.logs.set(path, format);
    return path;
  }

  client(program = this.plan.program, neighbour?: Host): Promise<Host> {
    return this.enrol("innocent", program, neighbour);
  }

  attacker(): Promise<Host> {
    return this.enrol("attacker", this.plan.program);
  }

  /** Plays the same part on each of `count` new clients at once. */
  async clients(count: number, play: (client: Host, at: number) => Promise<unknown>): Promise<void> {
    await Promise.all(Array.from({ length: count }, async (_, at) => play(await this.client(), at)));
  }

  /** Acts at least once, and then every `interval` seconds while time remains, or at once if the act took longer. */
  async every(interval: number, act: (turn: number) => Promise<unknown>, seconds = this.left): Promise<void> {
    const end = now() + seconds;
    for (let turn = 0; ; turn++) {
      const next = now() + interval;
      await act(turn);
      if (Math.max(next, now()) >= end) return;
      await sleep(next - now());
    }
  }

  expectLogins(client: Host, expected: ExpectedLogins): void {
    this.expectedLogins.set(client, expected);
  }

  /** Fails the run unless the capture turns out to hold this many packets that pass a BPF filter. */
  expectPackets(filter: string, least: number): void {
    this.afterwards(async () => {
      const { length } = await this.capture.packets(filter);
      assert(length >= least, `${length} packets pass "${filter}", not ${least} or more`);
    });
  }

  /** Adds a check of the finished recording. */
  afterwards(check: (facts: RunFacts) => unknown): void {
    this.checks.push(check);
  }

  endAttack(): void {
    this.attackEnd = now();
  }

  /** Starts the instruments and the clock, once the servers are up. */
  async begin(): Promise<void> {
    if (this.jails.length > 0) {
      await startFail2ban(this.server, this.jails);
      this.keepLog(FAIL2BAN_LOG, "fail2ban");
    }
    await this.capture.start(this.plan.scenario.snapLength);
    this.start = now();
  }

  /** Checks the recording against its label, and saves its capture and logs. */
  async finish(): Promise<RunFacts> {
    // The last packets reach tcpdump, and fail2ban acts on the last lines, a second or two late.
    await sleep(3);
    const packets = await this.capture.stop();
    const { program, scenario, seed } = this.plan;
    const { truth = "ordinary", snapLength } = scenario;
    const facts: RunFacts = {
      program,
      scenario: scenario.name,
      seed,
      truth,
      parameters: this.parameters,
      path: this.network.path,
      start: this.start,
      end: now(),
      attack: await this.attackSpan(),
      packets,
      snapLength,
      server: { addresses: this.network.serverAddresses, ports: this.ports },
      logs: this.saveLogs(),
      fail2ban: this.jails.length > 0 ? { jails: this.jails, bans: readBans() } : undefined,
      clients: await this.describeClients(),
    };
    assert.equal(facts.attack === undefined, truth === "ordinary", "attacks, and only attacks, have an attacker");
    for (const { address } of facts.clients) this.expectPackets(`src host ${address}`, 1);
    for (const check of this.checks) await check(facts);
    await this.capture.save();
    return facts;
  }

  private async enrol(role: Client["role"], program: string, neighbour?: Host): Promise<Host> {
    const host = await this.network.addClient(neighbour);
    this.members.set(host, { role, program });
    return host;
  }

  private async attackSpan(): Promise<Span | undefined> {
    const attackers = [...this.members].filter(([, { role }]) => role === "attacker");
    if (attackers.length === 0) return undefined;
    const packets = await this.capture.packets(attackers.map(([{ address }]) => `src host ${address}`).join(" or "));
    const last = packets.findLast(({ time }) => time <= this.attackEnd);
    assert(last, "the attack sent nothing");
    return { start: packets[0].time, end: last.time };
  }

  private async describeClients(): Promise<Client[]> {
    const all = (await Promise.all(this.loginReaders.map((read) => read()))).flat();
    assert(
      all.every(({ time }) => Math.abs(time - this.start) < 86_400),
      "a login's time was misread",
    );
    return [...this.members].map(([host, member]) => {
      const logins = all
        .filter(({ address }) => address.replace(/^::ffff:/, "") === host.address)
        .map(({ address, ...login }) => login)
        .sort((one, other) => one.time - other.time);
      const count = (outcome: Login["outcome"]): number => logins.filter((login) => login.outcome === outcome).length;
      const [wrongPasswords, rightPasswords] = [count("wrong-password"), count("right-password")];
      const { wrong = member.role === "innocent" ? [0, 0] : [0], right = [0] } = this.expectedLogins.get(host) ?? {};
      assertWithin(wrongPasswords, wrong, `wrong passwords from ${host.name}`);
      assertWithin(logins.length - wrongPasswords, right, `logins from ${host.name}`);
      return { address: host.address, ...member, wrongPasswords, rightPasswords, logins };
    });
  }

  private saveLogs(): Log[] {
    mkdirSync(join(OUTPUT, "logs"));
    return [...this.logs].map(([path, format]) => {
      const file = join("logs", relative("/var/log", path).replaceAll("/", "-"));
      copyFileSync(path, join(OUTPUT, file));
      return { file, format };
    });
  }
}

function assertWithin(count: number, [least, most = Infinity]: Range, what: string): void {
  assert(count >= least && count <= most, `${count} ${what}, not ${least} to ${most}`);
}
