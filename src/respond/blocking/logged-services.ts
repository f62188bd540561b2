import { readdir, readlink, realpath } from "node:fs/promises";
import { Network } from "../../core/address.ts";
import { THIS_SERVER } from "../../input/messages/message.ts";
import { NetworkStack } from "./network-stack.ts";
import type { Service } from "./service.ts";
import { type Listener, Sockets, trackedConnections } from "./sockets.ts";

const WEB_SERVERS =
  /^(nginx|openresty|angie|apache2?|httpd|caddy|lighttpd|litespeed|haproxy|traefik|envoy|varnishd?)\b/;
/** The names of each service's programs and of their systemd units. */
const SERVERS = new Map([
  ["ssh", /^(sshd?|dropbear)\b/],
  ...["imap", "pop3", "sieve"].map((service) => [service, /^dovecot\b/] as const),
  ["smtp", /^(master$|postfix\b|dovecot\b)/],
  ["ftp", /^vsftpd\b/],
  ["http", WEB_SERVERS],
  ["tls", WEB_SERVERS],
]);
/** One program serves several of these, so its usual ports tell them apart. */
const MAIL_PORTS = new Map([
  ["imap", [143, 993]],
  ["pop3", [110, 995]],
  ["smtp", [25, 465, 587]],
  ["sieve", [4190]],
]);
const LOOPBACK = ["127.0.0.0/8", "::1"].map(Network.parse);
/** A service on more ports than this is as good as the whole host. */
const MOST_PORTS = 16;

function namesOf({ processes, unit }: Listener): string[] {
  // systemd listens for a service that it starts on demand.
  const names = processes.map(({ name }) => name).filter((name) => name !== "systemd");
  return names.length > 0 || unit === undefined ? names : [unit];
}

/** Files and processes come and go, and another user's cannot be seen. */
async function holdsOpen({ processes }: Listener, paths: readonly string[]): Promise<boolean> {
  if (paths.length === 0 || processes.length === 0) return false;
  const folder = `/proc/${processes[0].id}/fd`;
  const files = (await readdir(folder).catch(() => [])).map((name) => readlink(`${folder}/${name}`).catch(() => ""));
  return (await Promise.all(files)).some((file) => paths.includes(file));
}

async function listenersOf(service: string, logs: readonly string[]): Promise<Listener[]> {
  const servers = SERVERS.get(service);
  if (!servers) return [];
  const all = await new Sockets().listeners({ withOwners: true });
  const exposed = all.filter(({ address }) => !LOOPBACK.some((range) => range.contains(address.words)));
  // Any program may be a web server, and then it writes the log.
  const written = servers === WEB_SERVERS ? await Promise.all(logs.map((log) => realpath(log).catch(() => log))) : [];
  const serves = async (listener: Listener): Promise<boolean> =>
    namesOf(listener).some((name) => servers.test(name)) ||
    (listener.protocol === "tcp" && holdsOpen(listener, written));
  const verdicts = await Promise.all(exposed.map(serves));
  const own = exposed.filter((_, at) => verdicts[at]);
  const usual = own.filter(({ port }) => MAIL_PORTS.get(service)?.includes(port));
  return usual.length > 0 ? usual : own;
}

/**
 * A server's log seldom says which port it is about. This gives, for each range, the ports of this host by which it can
 * reach the logged service, and none if they cannot be told.
 */
export async function findLoggedServices(
  service: string,
  ranges: readonly string[],
  logs: readonly string[],
): Promise<Service[][]> {
  const networks = ranges.map(Network.parse);
  const [listeners, tracked] = await Promise.all([
    listenersOf(service, logs).catch(() => []),
    new NetworkStack().tracks ? trackedConnections(networks).catch(() => []) : [],
  ]);
  return networks.map((network) => {
    const own = tracked.filter(({ asked }) => network.contains(asked.peer.address.words));
    // If it has not been to any of the listeners, the log is of another server, such as one in a container.
    const accounted = own.some(
      ({ asked, served }) =>
        `${asked.local.address}` === `${served.local.address}` &&
        listeners.some(({ port }) => port === served.local.port),
    );
    const visited = accounted ? [] : own.map(({ asked }) => ({ protocol: "tcp" as const, port: asked.local.port }));
    const services = new Map<string, Service>();
    for (const { protocol, port } of [...listeners, ...visited]) {
      services.set(`${protocol} ${port}`, { protocol, port, target: THIS_SERVER });
    }
    return services.size > MOST_PORTS ? [] : [...services.values()];
  });
}
