import type { Daemon } from "../rig/host.ts";
import { SERVER } from "../rig/network.ts";
import type { LoginFrom, Run } from "../rig/run.ts";
import { matches, put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { newAccount } from "./accounts.ts";
import { CERTIFICATE, makeCertificate, PRIVATE_KEY } from "./certificate.ts";
import { EXACT_LOG, startSyslog } from "./syslog.ts";

type Protocol = "smtp" | "imap" | "pop3";
type Tls = LoginService["tls"];

export const MESSAGE = "/srv/message.eml";
const PORTS = { smtp: [587, 465], imap: [143, 993], pop3: [110, 995] };
const AUTH_SOCKET = "/run/dovecot/auth-postfix";

/** Dovecot judges every password, Postfix's too, and reports each as an event. */
function readLogins(): LoginFrom[] {
  return matches(EXACT_LOG, /(?<json>\{"event":"auth_request_finished".*)/g)
    .map(({ json }) => JSON.parse(json))
    .filter(({ fields }) => fields.user ?? fields.orig_user)
    .map(({ end_time, fields }) => ({
      time: Date.parse(end_time) / 1000,
      address: fields.remote_ip,
      user: fields.user ?? fields.orig_user,
      outcome: fields.success === "yes" ? "right-password" : "wrong-password",
    }));
}

function startDovecot(run: Run, protocol: Protocol, port: number, tls: Tls): Promise<Daemon> {
  const [used, unused] = tls === "implicit" ? [`${protocol}s`, protocol] : [protocol, `${protocol}s`];
  const listeners = `service ${protocol}-login {
    inet_listener ${used} {
      port = ${port}
    }
    inet_listener ${unused} {
      port = 0
    }
  }`;
  const settings = put(
    `/srv/dovecot.conf`,
    `protocols = ${protocol === "smtp" ? "" : `${protocol}\n${listeners}`}
    ssl = ${tls ? "yes" : "no"}
    ssl_cert = <${CERTIFICATE}
    ssl_key = <${PRIVATE_KEY}
    disable_plaintext_auth = no
    auth_mechanisms = plain login
    mail_location = maildir:/srv/mail
    first_valid_uid = 1
    passdb {
      driver = passwd-file
      args = /srv/mail-users
    }
    userdb {
      driver = static
      args = uid=mail gid=mail home=/srv/mail
    }
    service auth {
      unix_listener ${AUTH_SOCKET} {
        mode = 0666
      }
    }
    event_exporter log {
      format = json
      format_args = time-rfc3339
      transport = log
    }
    metric logins {
      exporter = log
      filter = event=auth_request_finished
    }`,
  );
  return run.server.serve(`dovecot -F -c ${settings}`, {
    ready: protocol === "smtp" ? `test -S ${AUTH_SOCKET}` : port,
  });
}

/** Takes mail for lab.test from anyone, and throws it away. */
async function startPostfix(run: Run, port: number, tls: Tls): Promise<Daemon> {
  put(
    "/etc/postfix/main.cf",
    `compatibility_level = 3.6
    queue_directory = /srv/postfix
    myhostname = ${SERVER}
    mydestination = lab.test
    mynetworks = 127.0.0.1
    local_recipient_maps =
    alias_maps =
    local_transport = discard
    default_transport = discard
    smtpd_peername_lookup = no
    smtpd_sasl_auth_enable = yes
    smtpd_sasl_type = dovecot
    smtpd_sasl_path = ${AUTH_SOCKET}
    smtpd_tls_cert_file = ${CERTIFICATE}
    smtpd_tls_key_file = ${PRIVATE_KEY}
    smtpd_tls_security_level = ${tls ? "may" : "none"}
    smtpd_tls_wrappermode = ${tls === "implicit" ? "yes" : "no"}`,
  );
  await run.server.sh(`sed 's/^smtp  *inet/${port} inet/' /etc/postfix/master.cf.proto > /etc/postfix/master.cf
    postconf -F '*/*/chroot = n'
    mkdir /srv/postfix; postfix check`);
  return run.server.serve("/usr/lib/postfix/sbin/master -d", { ready: port });
}

/** Postfix for SMTP; Dovecot, with a few messages in the mailbox, for IMAP and POP3. */
export function mail(protocol: Protocol, tls?: Tls): Server<LoginService> {
  return {
    name: tls ? `${protocol}-${tls === "implicit" ? "tls" : tls}` : protocol,
    packages: ["dovecot-imapd", "dovecot-pop3d", "postfix", "rsyslog", "curl"],
    async start(run) {
      const { user, password } = newAccount(run);
      const usual = protocol === "smtp" && !tls ? 25 : PORTS[protocol][Number(tls === "implicit")];
      const port = run.port(protocol, usual, [usual + 10_000, usual + 2500]);
      // Dovecot looks for changes to the file once a second.
      const changePassword = (changed: string): Promise<string> =>
        run.server.sh(`echo '${user}:{PLAIN}${changed}' > /srv/mail-users; sleep 1`);
      await changePassword(password);
      await makeCertificate(run);
      await startSyslog(run);
      const message = (): string =>
        `From: a@lab.test\nTo: b@lab.test\nSubject: Report\n\n${"The figures are attached.\n".repeat(run.whole(2, 1500))}`;
      put(MESSAGE, message());
      for (let at = run.whole(1, 20); at > 0; at--) put(`/srv/mail/new/${at}.lab`, message());
      await run.server.sh("chown -R mail:mail /srv/mail");
      run.keepLog("/var/log/mail.log", "mail");
      run.loginReaders.push(readLogins);
      const dovecot = await startDovecot(run, protocol, port, tls);
      const daemon = protocol === "smtp" ? await startPostfix(run, port, tls) : dovecot;

      const url = `${protocol}${tls === "implicit" ? "s" : ""}://${SERVER}:${port}/`;
      const sending = protocol === "smtp" ? `--mail-from a@lab.test --mail-rcpt b@lab.test --crlf -T ${MESSAGE}` : "";
      const login = (typed: string): string =>
        `curl -sS ${tls ? "--ssl-reqd" : ""} -u ${user}:${typed} ${sending} ${url}`;
      const visit = { program: "curl", command: login(password) };
      return { protocol, tls, port, daemon, user, password, visit, login, changePassword };
    },
  };
}
