import type { Daemon, Host } from "../rig/host.ts";
import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import type { Server } from "../scenario.ts";

const WORDS = "news shop mail cloud video maps bank travel photo games docs music sport weather".split(" ");
const NAMES = ["www", "api", "cdn", "static", "login", "img"].flatMap((host) =>
  WORDS.flatMap((first) => WORDS.map((second) => `${host}.${first}${second}.example`)),
);
const RECORDS = NAMES.map((name, at) => ({ name, address: `203.0.113.${at % 250}` }));

/** Answers from its own list of names, or else asks `upstream` and nobody else. */
export type Resolver = (host: Host, upstream?: Host) => Promise<Daemon>;

export const unbound: Resolver = (host, upstream) => {
  const data = upstream
    ? `forward-zone:\nname: "."\nforward-addr: ${upstream.address}`
    : `local-zone: "." static\n${RECORDS.map(({ name, address }) => `local-data: "${name} 20 A ${address}"`).join("\n")}`;
  const settings = put(
    `/etc/unbound/${host.name}.conf`,
    `server:
    interface: ${host.address}
    access-control: 0.0.0.0/0 allow
    access-control: ::/0 allow
    module-config: "iterator"
    pidfile: ""
    ${data}`,
  );
  return host.serve(`unbound -d -c ${settings}`, { ready: 53 });
};

export const dnsmasq: Resolver = (host, upstream) => {
  const names = put("/srv/names", RECORDS.map(({ name, address }) => `${address} ${name}`).join("\n"));
  const source = upstream ? `--server=${upstream.address}` : `--addn-hosts=${names} --local-ttl=20 --local=/#/`;
  const listening = `--bind-interfaces --listen-address=${host.address}`;
  return host.serve(`dnsmasq -k -C /dev/null --pid-file --no-resolv --no-hosts ${listening} ${source}`, { ready: 53 });
};

export function nameServer(resolver: Resolver): Server<Daemon> {
  return {
    name: "dns",
    packages: ["unbound", "dnsmasq-base"],
    start(run) {
      run.port("dns", 53, [], "udp");
      return resolver(run.server);
    },
  };
}

/** A file of questions, as dig and dnsperf read it. Some of the names do not exist. */
export function questions(run: Run, count: number): string {
  const { missingShare } = run.note({ missingShare: run.pick([0.02, 0.1, 0.5]) });
  const question = (): string => {
    const name = run.pick(NAMES);
    return `${run.chance(missingShare) ? `${name}.office.example` : name} ${run.pick(["A", "A", "A", "AAAA", "AAAA", "MX"])}`;
  };
  return put("/srv/questions", Array.from({ length: count }, question).join("\n"));
}
