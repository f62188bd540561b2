import { BoundedMap } from "../../../core/bounded-map.ts";
import type { Login } from "../../messages/message.ts";
import { addressIn } from "../address-texts.ts";
import { loggedEnds } from "../logged-ends.ts";
import { type LoginServer, loggedLogin, MOST_CONNECTIONS } from "./login-server.ts";

/** The log gives no port, so this stands for all of the service's. */
const PORT = 25;

// Postfix checks a client's host name, and puts what the client sent after the address.
const PEER = String.raw`[\w.-]+\[(?<address>[\da-fA-F.:]+)\](?::\d+)?`;
const FAILED = new RegExp(
  String.raw`^warning: ${PEER}: SASL (?<method>[\w-]+) authentication failed:(?<reason>[^]*?)(?:, sasl_username=(?<user>[^]*))?$`,
);
const SENT_MAIL = new RegExp(String.raw`^\w+: client=${PEER}, sasl_method=[\w-]+, sasl_username=(?<user>[^,]*)`);
/** Each count is of the commands that succeeded, and then of all if some did not. */
const ENDED = new RegExp(String.raw`^disconnect from ${PEER}(?:.* auth=(?<accepted>\d+))?`);
/** The last challenge in base64, or what Dovecot or Cyrus say of a wrong password. Any other is a fault of one side. */
const WRONG_PASSWORD = /^ ?(?:[\w+/=]*|\(reason unavailable\)|authentication failure|user not found)$/;
const NO_NAME = "(unavailable)";

interface Connection {
  /** The methods by which the latest password has been refused. Mail programs go through them all. */
  readonly methods: Set<string>;
  succeeded: boolean;
}

class PostfixLog {
  /** By host, process and client, since a process serves one client after another. */
  private readonly connections = new BoundedMap<string, Connection>(MOST_CONNECTIONS);

  read(time: number, process: string, message: string): Login[] {
    const [failed, ended] = [FAILED.exec(message), ENDED.exec(message)];
    const {
      address = "",
      user = "",
      method,
      reason,
      accepted,
    } = (failed ?? ended ?? SENT_MAIL.exec(message))?.groups ?? {};
    const client = addressIn(address);
    if (!client) return [];
    const key = `${process} ${client}`;
    const connection = this.connections.use(key, () => ({ methods: new Set(), succeeded: false }));
    if (ended) this.connections.delete(key);
    const isNews = failed
      ? WRONG_PASSWORD.test(reason) && isNewPassword(connection, method)
      : (!ended || Number(accepted) > 0) && isFirstSuccess(connection);
    return isNews
      ? [loggedLogin(time, loggedEnds(client, 0, PORT), "smtp", user === NO_NAME ? "" : user, !failed)]
      : [];
  }
}

function isNewPassword({ methods }: Connection, method: string): boolean {
  if (methods.has(method.toUpperCase())) methods.clear();
  return methods.add(method.toUpperCase()).size === 1;
}

function isFirstSuccess(connection: Connection): boolean {
  const isFirst = !connection.succeeded;
  connection.succeeded = true;
  return isFirst;
}

/** Its SMTP server, under any instance's or service's name, such as `postfix/submission/smtpd`. */
export const POSTFIX: LoginServer = {
  program: /^postfix[\w/-]*\/smtpd$/,
  // It gives up root before it logs.
  wrote: (command, isRoot, unit) => command === "smtpd" && (isRoot || /^postfix(?:@.*)?\.service$/.test(unit)),
  open() {
    const log = new PostfixLog();
    return (time, process, message) => log.read(time, process, message);
  },
};
