import { DOVECOT } from "./dovecot.ts";
import type { LoginServer } from "./login-server.ts";
import { POSTFIX } from "./postfix.ts";
import { SSHD } from "./sshd.ts";
import { VSFTPD } from "./vsftpd.ts";

export const LOGIN_SERVERS: readonly LoginServer[] = [SSHD, DOVECOT, POSTFIX, VSFTPD];
