import { addressIn } from "../address-texts.ts";
import { loggedEnds } from "../logged-ends.ts";
import { type LoginReader, type LoginServer, loggedLogin, MOST_REPEATS } from "./login-server.ts";

/** The log gives no port, so each service's usual one stands for all of its ports. */
const SERVICES = new Map([
  ["imap", { name: "imap", port: 143 }],
  ["pop3", { name: "pop3", port: 110 }],
  ["submission", { name: "smtp", port: 587 }],
  ["managesieve", { name: "sieve", port: 4190 }],
]);
/** Mail programs offer a refused password again by each method that the server has. */
const OTHER_METHODS = 2;

// A user name can be any text. So the outcome is read before it, and the address is the last in the line.
const OUTCOME = String.raw`(?:Login|Logged in|[^<]*?\(auth failed, (?<attempts>\d+) attempts[^<]*?)`;
const LOGIN = new RegExp(String.raw`^(?<process>\w+)-login: ${OUTCOME}: user=<(?<user>[^]*)>`);
const ADDRESS = /^, rip=([\da-fA-F.:]+)(?:[,%]|$)/;

/** Failures are told together when their connection ends, under the last name that was tried. */
const read: LoginReader = (time, _, message) => {
  // One pattern for both would fall back on an address in the name if the true end of the line did not fit it.
  const last = Math.max(0, message.lastIndexOf(", rip="));
  const { process = "", attempts, user } = LOGIN.exec(message.slice(0, last))?.groups ?? {};
  const [, address = ""] = ADDRESS.exec(message.slice(last)) ?? [];
  const [service, client] = [SERVICES.get(process), addressIn(address)];
  if (!service || !client) return [];
  const login = loggedLogin(time, loggedEnds(client, 0, service.port), service.name, user, attempts === undefined);
  return Array(Math.min(MOST_REPEATS, Math.max(1, Number(attempts ?? 1) - OTHER_METHODS))).fill(login);
};

/** Dovecot 2.2 to 2.4. */
export const DOVECOT: LoginServer = {
  program: /^dovecot$/,
  wrote: (command, isRoot) => isRoot && /^(?:dovecot|log)\b/.test(command),
  open: () => read,
};
