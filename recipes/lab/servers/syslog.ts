import { existsSync } from "node:fs";
import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";

/** Every message with its exact time, whatever format the kept logs have. */
export const EXACT_LOG = "/var/log/exact.log";
const RELAY_PORT = 10_514;

/**
 * Starts rsyslog, once, writing as Debian 12 does, or as older systems do: to the second, perhaps folding repeats.
 * Folding holds for a whole rsyslog, so the exact log is written by another in front of it.
 */
export async function startSyslog(run: Run): Promise<void> {
  if (existsSync(EXACT_LOG)) return;
  const { syslog } = run.note({ syslog: run.pick(["rfc3339", "rfc3339", "traditional", "traditional-folded"]) });
  for (const name of ["exact.log", "auth.log", "mail.log", "lastlog", "wtmp", "btmp"])
    put(`/var/log/${name}`, new Uint8Array(), 0o600);
  const kept = put(
    "/srv/rsyslog-kept.conf",
    `$RepeatedMsgReduction ${syslog === "traditional-folded" ? "on" : "off"}
    $ActionFileDefaultTemplate ${syslog === "rfc3339" ? "RSYSLOG_FileFormat" : "RSYSLOG_TraditionalFileFormat"}
    module(load="imptcp")
    input(type="imptcp" address="127.0.0.1" port="${RELAY_PORT}")
    auth,authpriv.* /var/log/auth.log
    mail.* /var/log/mail.log`,
  );
  const exact = put(
    "/srv/rsyslog-exact.conf",
    `module(load="imuxsock")
    *.* ${EXACT_LOG}
    :msg, contains, "auth_request_finished" stop
    *.* @@127.0.0.1:${RELAY_PORT};RSYSLOG_ForwardFormat`,
  );
  await run.server.serve(`rsyslogd -n -iNONE -f ${kept}`, { ready: RELAY_PORT, punctual: true });
  await run.server.serve(`rsyslogd -n -iNONE -f ${exact}`, { ready: "test -S /dev/log", punctual: true });
}
