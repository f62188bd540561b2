import { addressIn } from "../address-texts.ts";
import { loggedEnds } from "../logged-ends.ts";
import { type LoginReader, type LoginServer, loggedLogin } from "./login-server.ts";

const PORT = 21;
/** It holds to the end of the line, so no user name can forge it. An anonymous login goes on with a text of the client's. */
const LOGIN = /^\[([^\]]*)\] (OK|FAIL) LOGIN: Client "([\da-fA-F.:]+)"$/;

const read: LoginReader = (time, _, message) => {
  const [, user, outcome, address = ""] = LOGIN.exec(message) ?? [];
  const client = addressIn(address);
  return client ? [loggedLogin(time, loggedEnds(client, 0, PORT), "ftp", user, outcome === "OK")] : [];
};

/** With `syslog_enable=YES`. */
export const VSFTPD: LoginServer = {
  program: /^vsftpd$/,
  // Once a user is in, it logs as that user.
  wrote: (command, isRoot, unit) => command === "vsftpd" && (isRoot || unit === "vsftpd.service"),
  open: () => read,
};
