import { readFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { parseAddress } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { loginPeers } from "./login-peers.ts";
import { PROTECTED_AS, type Protection, protect } from "./protections.ts";
import { captures, runProgram } from "./run-program.ts";

/** Behind a local stub resolver, the real ones are named in the later files. */
const RESOLVER_FILES = [
  "/etc/resolv.conf",
  "/run/systemd/resolve/resolv.conf",
  "/run/NetworkManager/no-stub-resolv.conf",
  "/run/dnsmasq/resolv.conf",
];

function protectAddresses(candidates: readonly string[], reason: string): Protection[] {
  return protect([...new Set(candidates.map((address) => address.split("%")[0]))].filter(parseAddress), reason);
}

async function routes(): Promise<string> {
  try {
    // With every table, ip lists both IPv4 and IPv6.
    return await runProgram("ip", ["route", "show", "table", "all"]);
  } catch (error) {
    const cause = (error as Error).message;
    throw new InputError(`cannot list this host's gateways, which must never be blocked (${cause}); install iproute2`);
  }
}

async function resolvers(): Promise<string[]> {
  const files = await Promise.all(RESOLVER_FILES.map((path) => readFile(path, "utf8").catch(() => "")));
  return captures(files.join("\n"), /^\s*nameserver\s+([^\s#;]+)/gm);
}

/**
 * The addresses that this host cannot do without, as they stand now. With `strict`, as before a real block, failing
 * to read the routes is an error.
 */
export async function hostProtections(strict: boolean): Promise<Protection[]> {
  const [table, nameServers, peers] = await Promise.all([
    strict ? routes() : routes().catch(() => ""),
    resolvers(),
    loginPeers(),
  ]);
  const own = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  return [
    ...protectAddresses(own, PROTECTED_AS.own),
    // A local route may give the host a whole range. Only a transparent proxy's is "default".
    ...protect(captures(table, /^local ([\da-f]*[.:]\S+)/gm), PROTECTED_AS.own),
    ...protectAddresses(captures(table, /\bvia (?:inet6? )?(\S+)/g), PROTECTED_AS.gateway),
    ...protectAddresses(nameServers, PROTECTED_AS.resolver),
    ...protectAddresses(peers, PROTECTED_AS.loggedIn),
  ];
}
