import { inputName } from "../../core/input.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import type { SourceFile } from "./examine.ts";
import { listFiles } from "./find-sources.ts";

type Log = Pick<SourceFile, "path" | "gives" | "isServerLog">;

const LOGIN_ADVICE =
  "It reads the logins of OpenSSH, Dovecot, Postfix and vsftpd, from syslog or journalctl. " +
  "Dovecot needs log_path = syslog, and vsftpd syslog_enable=YES. For any other server, give Weir its packets.";

const isSyslog = ({ isServerLog, gives }: Log): boolean => isServerLog === true && gives.includes("login");

/** A notice, if logs were sound but of no use. Any program may write syslog's lines, so they pass for readable. */
export function describeLack(logs: readonly Log[], outlet: RecordOutlet): string | undefined {
  const syslogs = logs.filter(isSyslog).map(({ path }) => inputName(path));
  if (syslogs.length === 0 || !outlet.wants("login") || outlet.messageCounts.logins) return outlet.describeLack();
  return `Weir found no login in ${listFiles(syslogs)}. ${LOGIN_ADVICE}`;
}
