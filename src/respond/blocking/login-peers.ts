import { lookup } from "node:dns/promises";
import { captures, runProgram } from "./run-program.ts";

const LOOKUP_LIMIT = { timeout: 2000 };
const HOST_NAME = /^[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]+$/i;

/** The addresses of the names that logins came from. */
const knownNames = new Map<string, string[]>();

/**
 * Hosts keep their logins in either place or both, so a look-up that fails is no fault. Its last answer stands, since
 * a flood that makes it time out is just when the operator needs their login.
 */
function withLastAnswer(lookUp: () => Promise<string[]>): () => Promise<string[]> {
  let last: string[] = [];
  return async () => {
    last = await lookUp().catch(() => last);
    return last;
  };
}

const logindHosts = withLastAnswer(async () => {
  const sessions = captures(
    await runProgram("loginctl", ["list-sessions", "--no-legend"], LOOKUP_LIMIT),
    /^\s*(\w+)/gm,
  );
  if (sessions.length === 0) return [];
  const hosts = await runProgram("loginctl", ["show-session", "-p", "RemoteHost", ...sessions], LOOKUP_LIMIT);
  return captures(hosts, /^RemoteHost=(.+)/gm);
});

/** mosh writes "(ADDRESS via mosh [PID])". */
const utmpHosts = withLastAnswer(async () =>
  captures(await runProgram("who", [], LOOKUP_LIMIT), /\((\S+)(?: via mosh .*)?\)$/gm),
);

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
export async function loginPeers(): Promise<string[]> {
  const recorded = await Promise.all([logindHosts(), utmpHosts()]);
  const own = process.env.SSH_CONNECTION?.split(" ", 1) ?? [];
  const hosts = new Set([...recorded.flat(), ...own]);
  for (const name of knownNames.keys()) if (!hosts.has(name)) knownNames.delete(name);
  return (await Promise.all([...hosts].map(addressesOf))).flat();
}
