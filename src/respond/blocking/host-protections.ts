import { lookup } from "node:dns/promises";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { parseAddress } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { type Protection, protect } from "./protections.ts";
import { runProgram } from "./run-program.ts";

/** Behind a local stub resolver, the real ones are named in the later files. */
const RESOLVER_FILES = [
  "/etc/resolv.conf",
  "/run/systemd/resolve/resolv.conf",
  "/run/NetworkManager/no-stub-resolv.conf",
];
const LOOKUP_LIMIT_MS = 2000;
const HOST_NAME = /^[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]+$/i;

/** The addresses of the names that logins came from. */
const knownNames = new Map<string, string[]>();

const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map((match) => match[1]);
const withoutZone = (address: string): string => address.split("%")[0];
/** Hosts keep their logins in either place or both, so one that is missing is no fault. */
const outputIfAny = (program: string, ...args: string[]): Promise<string> =>
  runProgram(program, args, { timeout: LOOKUP_LIMIT_MS }).catch(() => "");

function protectAddresses(candidates: readonly string[], reason: string): Protection[] {
  return protect([...new Set(candidates.map(withoutZone))].filter(parseAddress), reason);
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

async function logindHosts(): Promise<string[]> {
  if (!existsSync("/run/systemd/sessions")) return [];
  const sessions = captures(await outputIfAny("loginctl", "list-sessions", "--no-legend"), /^\s*(\w+)/gm);
  if (sessions.length === 0) return [];
  return captures(await outputIfAny("loginctl", "show-session", "-p", "RemoteHost", ...sessions), /^RemoteHost=(.+)/gm);
}

/** With `UseDNS yes`, sshd records a name in place of the address. */
async function addressesOf(host: string): Promise<string[]> {
  if (!HOST_NAME.test(host)) return [host];
  const found = lookup(host, { all: true }).then((all) => all.map(({ address }) => address));
  const renewed = found.then((addresses) => knownNames.set(host, addresses)).catch(() => {});
  // A flood can starve the resolver, so only a name's first look-up is waited for.
  if (!knownNames.has(host)) await renewed;
  if (!knownNames.has(host)) knownNames.set(host, []);
  return knownNames.get(host) ?? [];
}

/** Login records are written only after authentication, so a password guesser's open connections earn nothing. */
async function loginPeers(): Promise<string[]> {
  const [logind, who] = await Promise.all([logindHosts(), outputIfAny("who")]);
  const own = process.env.SSH_CONNECTION?.split(" ", 1) ?? [];
  const hosts = new Set([...logind, ...captures(who, /\((\S+)\)$/gm), ...own]);
  for (const name of knownNames.keys()) if (!hosts.has(name)) knownNames.delete(name);
  return (await Promise.all([...hosts].map(addressesOf))).flat();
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
    ...protectAddresses([...own, ...captures(table, /^local (\S+)/gm)], "this host's own address"),
    ...protectAddresses(captures(table, /\bvia (?:inet6? )?(\S+)/g), "a gateway of this host"),
    ...protectAddresses(nameServers, "a resolver of this host"),
    ...protectAddresses(peers, "logged in over SSH"),
  ];
}
