// One request, look-up, hello and failed login at 2026-01-01T00:00:01Z, as each program logs it.

const ENDS = { "id.orig_h": "203.0.113.7", "id.orig_p": 40000, "id.resp_h": "192.0.2.1" };
const EVE_ENDS = {
  timestamp: "2026-01-01T01:00:01.000000+0100",
  src_ip: "203.0.113.7",
  src_port: 40000,
  dest_ip: "192.0.2.1",
};
const json = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

export function zeekLog(...entries) {
  const cell = (value) => (typeof value === "boolean" ? "FT"[Number(value)] : `${value ?? "-"}`);
  const rows = entries.map((entry) => `${Object.values(entry).map(cell).join("\t")}\n`);
  return `#separator \\x09\n#fields\t${Object.keys(entries[0]).join("\t")}\n${rows.join("")}#close\t2026-01-01-01-00-00\n`;
}

export const zeekEntry = (port, members) => ({ ts: 1767225601, uid: "C1", ...ENDS, "id.resp_p": port, ...members });
const zeekForms = (entry) => ({ Zeek: zeekLog(entry), "Zeek's JSON": json(entry) });

export const accessLine = (
  client = "203.0.113.7",
  { user = "-", request = "GET /a?b=c HTTP/1.1", status = 404, rest = ' "-" "curl/8"' } = {},
) => `${client} - ${user} [01/Jan/2026:02:00:01 +0200] "${request}" ${status} 153${rest}\n`;

export const sshdLine = (text, process = 77) => `2026-01-01T00:00:01.000000+00:00 web1 sshd[${process}]: ${text}\n`;
const FAILURE = "Failed password for root from 203.0.113.7 port 40000 ssh2";

const eveDns = (dns) => ({ ...EVE_ENDS, dest_port: 53, proto: "UDP", event_type: "dns", dns: { id: 5, ...dns } });
const QUESTION = { rrname: "WWW.example.com", rrtype: "A" };
const ANSWERS = [{ rdata: "a.example" }, { rdata: "192.0.2.9" }];

export const MESSAGE_LOGS = {
  http: {
    ...zeekForms(
      zeekEntry(80, {
        method: "GET",
        host: "a.example",
        uri: "/a?b=c",
        user_agent: "curl/8",
        response_body_len: 153,
        status_code: 404,
      }),
    ),
    EVE: json({
      ...EVE_ENDS,
      dest_port: 80,
      proto: "TCP",
      event_type: "http",
      http: {
        hostname: "a.example",
        url: "/a?b=c",
        http_user_agent: "curl/8",
        http_method: "GET",
        status: 404,
        length: 153,
      },
    }),
    combined: accessLine(),
    "combined with a mapped address and more fields": accessLine("::ffff:203.0.113.7", {
      rest: ' "-" "curl/8" "-" rt=0.1',
    }),
    "Apache's virtual hosts": `a.example:443 ${accessLine()}`,
    "combined in quotes": `"${accessLine().trim()}"\r\n`,
    "nginx's JSON": json({
      time_iso8601: "2026-01-01T00:00:01+00:00",
      remote_addr: "203.0.113.7",
      request: "GET /a?b=c HTTP/2.0",
      status: "404",
      body_bytes_sent: "153",
      http_user_agent: "curl/8",
    }),
    "Apache's JSON": json({
      time: "[01/Jan/2026:00:00:01 +0000]",
      remoteIP: "203.0.113.7",
      request: "/a",
      query: "?b=c",
      method: "GET",
      status: "404",
      size: "153",
      userAgent: "curl/8",
    }),
  },
  dns: {
    ...zeekForms(
      zeekEntry(53, {
        proto: "udp",
        query: "www.example.com",
        qtype: 1,
        rcode: 0,
        answers: ["a.example", "192.0.2.9"],
      }),
    ),
    "EVE 2": json(
      eveDns({ type: "query", ...QUESTION }),
      eveDns({ version: 2, type: "answer", rcode: "NOERROR", ...QUESTION, answers: ANSWERS }),
    ),
    "EVE 3": json(
      eveDns({ version: 3, type: "request", queries: [QUESTION] }),
      eveDns({ version: 3, type: "response", rcode: "NOERROR", queries: [QUESTION], answers: ANSWERS }),
    ),
  },
  tls: {
    ...zeekForms(zeekEntry(443, { server_name: "A.example", established: true })),
    EVE: json({ ...EVE_ENDS, dest_port: 443, proto: "TCP", event_type: "tls", tls: { sni: "a.example" } }),
  },
  logins: {
    ...zeekForms(zeekEntry(22, { auth_success: false, auth_attempts: 1 })),
    rsyslog: `2026-01-01T00:00:00+00:00 web1 CRON[5]: session opened\n${sshdLine(FAILURE)}`,
    "journalctl -o short-iso": `-- Boot 0123 --\n2026-01-01T00:00:01+0000 web1 sshd-session[77]: ${FAILURE}\n`,
    "RFC 5424": `<38>1 2026-01-01T00:00:01Z web1 sshd 77 - - ${FAILURE}\n`,
    "journalctl -o json": json({
      __REALTIME_TIMESTAMP: "1767225601000000",
      _COMM: "sshd",
      _UID: "0",
      _PID: "77",
      MESSAGE: FAILURE,
    }),
  },
};

export const MAIL_LOG = [
  "dovecot: imap-login: Disconnected (auth failed, 4 attempts in 2 secs): user=<ann>, method=PLAIN, rip=203.0.113.7, TLS",
  "dovecot: pop3-login: Login: user=<ann>, method=PLAIN, rip=2001:db8::7, lip=2001:db8::1, session=<a>",
  "postfix/smtpd[7]: warning: unknown[203.0.113.7]: SASL LOGIN authentication failed: UGFzc3dvcmQ6, sasl_username=ann",
  "postfix/smtpd[7]: disconnect from unknown[203.0.113.7] ehlo=1 auth=1/2 commands=2/3",
  'vsftpd[9]: [ann] FAIL LOGIN: Client "::ffff:203.0.113.7"',
]
  .map((text) => `2026-01-01T00:00:01+00:00 mail1 ${text}\n`)
  .join("");
