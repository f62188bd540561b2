import type { AppProtocol, MessageSink } from "./analyzer.ts";
import { Dns } from "./dns/dns.ts";
import { HTTP } from "./http/http.ts";
import { FTP } from "./logins/ftp.ts";
import { IMAP } from "./logins/imap.ts";
import { KERBEROS } from "./logins/kerberos.ts";
import { LDAP } from "./logins/ldap.ts";
import { MQTT } from "./logins/mqtt.ts";
import { MYSQL } from "./logins/mysql.ts";
import { POP3 } from "./logins/pop3.ts";
import { POSTGRESQL } from "./logins/postgresql.ts";
import { REDIS } from "./logins/redis.ts";
import { SMB } from "./logins/smb.ts";
import { SMTP } from "./logins/smtp.ts";
import { SSH } from "./ssh/ssh.ts";
import { Quic } from "./tls/quic.ts";
import { TLS } from "./tls/tls.ts";

/** The first that claims a conversation reads it, so the common ones come first, and of two alike the stricter. */
export function listProtocols(sink: MessageSink): AppProtocol[] {
  return [
    TLS,
    HTTP,
    new Dns(sink),
    new Quic(),
    SSH,
    SMTP,
    FTP,
    POP3,
    IMAP,
    POSTGRESQL,
    MYSQL,
    REDIS,
    MQTT,
    KERBEROS,
    LDAP,
    SMB,
  ];
}
