import { Protocol } from "weir-ids";
import { type MadeUpHost, type Story, TYPES } from "./host.ts";

/** What the input shows of a destination. */
export const SIGHTS = ["hello", "looked-up", "hosted", "bare", "flows", "lookup"] as const;
export type Sight = (typeof SIGHTS)[number];

const [MINUTE, HOUR] = [60, 3600];
const MOST_CHECK_INS = 2500;

export interface Routine {
  readonly sight: Sight;
  readonly seconds: number;
  wait(): number;
  readonly port?: number;
  readonly protocol?: number;
  readonly bytes?: number;
  /** The share of the tries that get no answer. */
  readonly unanswered?: number;
}

export function checkIn(host: MadeUpHost, routine: Routine): void {
  const { sight, seconds, wait, port = host.pick([80, 443]), protocol = Protocol.tcp, unanswered = 0 } = routine;
  const { bytes = host.scale(200, 20_000) } = routine;
  const [server, variation] = [host.server(), host.pick([0, 0, 0.05, 0.3, 1])];
  const name = sight === "hosted" ? `${host.domain().split(".")[0]}.cloudfront.net` : host.domain();
  const isHello = sight === "hello" || (sight === "hosted" && host.chance(0.7));
  if (sight !== "flows") {
    host.lookUp("www.wikipedia.org", TYPES.A, { answers: ["2001:db8::80"] });
    host.connect("2001:db8::80", 443, Protocol.tcp, 2000, 90_000);
  }
  if (sight === "looked-up" || sight === "hosted") host.lookUp(name, TYPES.A, { answers: [server] });
  for (let count = 0; host.time < seconds && count < MOST_CHECK_INS; count++, host.time += wait()) {
    const size = Math.round(bytes * Math.exp(variation * host.random.normal()));
    if (sight === "lookup") host.lookUp(name, TYPES.A, { answers: [server] });
    else if (isHello) host.hello(name, server, port);
    else host.connect(server, port, protocol, size >> 2, host.chance(unanswered) ? undefined : size - (size >> 2));
  }
}

/** Some implants take the jitter off the wait, and others add it either way. Each may sleep, or miss a turn. */
export function implantWaits(host: MadeUpHost, wait: number, jitter: number): () => number {
  const [most, sleeps, misses] = [host.pick([0, 1]), host.pick([0, 0, 0.005, 0.03]), host.pick([0, 0, 0.05, 0.15])];
  // A timer that follows the clock is never late, and a log that counts whole seconds shows none that is a little.
  const late = host.pick([0, 0, 0.002, 0.2, 0.2, Math.min(2, wait / 20)]);
  const once = (): number => wait * (1 + jitter * host.between(-1, most)) + host.between(0, late);
  return () => once() + (host.chance(misses) ? once() : 0) + (host.chance(sleeps) ? wait * host.scale(5, 100) : 0);
}

const oddPort = (host: MadeUpHost): Pick<Routine, "port" | "protocol"> => ({
  port: 1024 + host.random.below(9000),
  protocol: host.chance(0.25) ? Protocol.udp : Protocol.tcp,
});
const someUnanswered = (host: MadeUpHost): number => host.pick([0, 0, 0, 0, 0.6, 1]);
const anySight = (host: MadeUpHost): Sight => host.pick(SIGHTS);
const anyPort = (host: MadeUpHost) => (host.chance(0.3) ? oddPort(host) : {});

const implant: Story = (host) => {
  const [sight, port] = [host.pick([...SIGHTS, "hello", "flows"] as const), anyPort(host)];
  const jitter = host.pick([0, host.between(0.05, 0.5), host.between(0.05, 0.5), 0.5]);
  // An exact timer of five minutes or more is how updaters and devices check in, so it needs another sign.
  const hasOtherSign = sight === "bare" || (sight === "flows" && "port" in port);
  const longest = sight === "lookup" ? (jitter > 0 ? 120 : 20) : jitter > 0 || hasOtherSign ? 2 * HOUR : 200;
  const wait = host.scale(3, longest);
  const seconds = Math.max(host.scale(1.5, 6) * HOUR, wait * host.whole(40, 400));
  checkIn(host, { sight, ...port, seconds, wait: implantWaits(host, wait, jitter), unanswered: someUnanswered(host) });
};

/** What tells it from a device is only that nothing names its address, or the port. */
const slowTimer: Story = (host) => {
  const [sight, wait] = [host.pick(["bare", "bare", "flows"] as const), host.scale(200, 2 * HOUR)];
  const port = sight === "flows" ? oddPort(host) : {};
  checkIn(host, { sight, ...port, seconds: wait * host.whole(40, 200), wait: implantWaits(host, wait, 0) });
};

/** The round waits that people type, with no jitter. No recorded device keeps so quick a timer for long. */
const quickTimer: Story = (host) => {
  const [sight, wait] = [
    host.pick(["hello", "looked-up", "hosted", "flows"] as const),
    host.pick([30, 60, 90, 120, 180]),
  ];
  const seconds = Math.max(host.scale(1.2, 24) * HOUR, 40 * wait);
  checkIn(host, { sight, ...anyPort(host), seconds, wait: implantWaits(host, wait, 0) });
};

export const IMPLANTS: readonly Story[] = [...Array(7).fill(implant), slowTimer, quickTimer, quickTimer];

/** A page that polls while it is open, or a client that retries through an outage. */
const briefPolling: Story = (host) => {
  const [sight, port] = [anySight(host), anyPort(host)];
  const longest = sight === "bare" || (sight === "flows" && "port" in port) ? 10 : 45;
  const wait = implantWaits(host, host.scale(2, 2 * longest), host.pick([0, 0, 0.1, 0.5]));
  checkIn(host, {
    sight,
    ...port,
    seconds: host.between(0.6, 1) * longest * MINUTE,
    wait,
    unanswered: someUnanswered(host),
  });
};

const streaming: Story = (host) => {
  const wait = implantWaits(host, host.scale(6, 300), host.between(0, 0.5));
  const sight = host.pick(["looked-up", "bare", "flows"] as const);
  checkIn(host, { sight, ...anyPort(host), seconds: host.scale(0.5, 8) * HOUR, wait, bytes: host.scale(2e5, 2e7) });
};

const irregularUse: Story = (host) => {
  const [usual, spread] = [host.scale(10, 2 * HOUR), host.between(0.7, 1.2)];
  const wait = host.pick([
    () => -usual * Math.log(1 - host.random.float()),
    () => usual * Math.exp(spread * host.random.normal()),
  ]);
  const seconds = usual * host.whole(100, 1000);
  checkIn(host, { sight: anySight(host), ...anyPort(host), seconds, wait, unanswered: someUnanswered(host) });
};

const timer: Story = (host) => {
  const every = host.pick([5, 5, 10, 15, 20, 30, 60, 120]) * MINUTE;
  const sight = host.pick(["hello", "looked-up", "hosted", "flows"] as const);
  const port = sight === "flows" ? {} : anyPort(host);
  const wait = implantWaits(host, every, host.pick([0, 0, 0.02]));
  checkIn(host, { sight, ...port, seconds: every * host.whole(50, 600), wait, unanswered: someUnanswered(host) });
};

/** A program that looks a name up again whenever its answer expires. */
const refreshing: Story = (host) => {
  const every = host.scale(30, HOUR);
  const wait = implantWaits(host, every, every > 150 ? host.between(0, 0.5) : 0);
  checkIn(host, { sight: "lookup", seconds: every * host.whole(100, 1000), wait });
};

export const NOT_IMPLANTS: readonly Story[] = [
  briefPolling,
  briefPolling,
  streaming,
  irregularUse,
  irregularUse,
  timer,
  timer,
  refreshing,
];
