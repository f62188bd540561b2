import { be16 } from "../../input/frames.ts";
import * as write from "./messages.ts";
import { PROBE, RIGHT_PASSWORD, SUITES, sshDialogue, WRONG_PASSWORD } from "./ssh-dialogue.ts";
import { base64, be32, client, raw, server } from "./wire.ts";

export const SECRET = "hunter2";
const HELLO = write.tlsRecord(write.clientHello("Example.org"));
const TLS = [client(HELLO), server(write.tlsRecord(raw([2, 0, 0, 0])))];
const OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi";
const get = (path, more = "") => `GET ${path} HTTP/1.1\r\nHost: Example.org\r\n${more}\r\n`;
/** Lines by turns, the server's first. */
const lines = (...texts) => texts.map((text, index) => (index % 2 ? client : server)(`${text}\r\n`));
const plain = (user) => base64(`\0${user}\0${SECRET}`);
const question = [["WWW.example.org", 1]];
const kerberos = (frame) =>
  [
    [write.kerberosRequest("ann", 149), write.kerberosError(25)],
    [write.kerberosRequest("ann", 133, 2), write.kerberosError(24)],
    [write.kerberosRequest("nobody/admin"), write.kerberosError(6)],
    [write.kerberosRequest("ann", 2), write.kerberosError(52)],
    [write.kerberosRequest("ann", 2), write.KERBEROS_REPLY],
    [write.kerberosRequest("old"), write.KERBEROS_REPLY],
  ].flatMap(([request, answer]) => [client(frame(request)), server(frame(answer))]);
const KERBEROS = [
  "ann failed password",
  "nobody/admin failed unknown",
  "ann succeeded password",
  "old not-visible password",
];
const of = (service, ...logins) => logins.map((login) => `${service} ${login}`);

/** Each has a name, the service that it ends as, its writes, and its messages in brief. */
export const OVER_TCP = [
  [
    "DNS, with answers out of turn",
    "dns",
    [
      client(write.counted(write.dns(1, question)), write.counted(write.dns(2, [["gone.example", 28]]))),
      server(write.counted(write.dns(2, [["gone.example", 28]], 3))),
      server(write.counted(write.dns(1, question, 0, [write.dnsRecord(1, [203, 0, 113, 9])]))),
    ],
    ["gone.example 28 3", "www.example.org 1 0 203.0.113.9"],
  ],
  ["a TLS hello", "tls", TLS, ["tls example.org"]],
  ["a TLS hello with no name", "tls", [client(write.tlsRecord(write.clientHello("")))], ["tls "]],
  [
    "a TLS hello over three records",
    "tls",
    [
      client(
        ...[[0, 2], [2, 60], [60]].map((range) => write.tlsRecord(write.clientHello("example.org").subarray(...range))),
      ),
    ],
    ["tls example.org"],
  ],
  [
    "pipelined requests, with HEAD and empty responses",
    "http",
    [
      client(get("/a"), "HEAD /b HTTP/1.1\r\n\r\n", get("/c"), get("/d")),
      server(
        OK,
        "HTTP/1.1 404 Not Found\r\nContent-Length: 99\r\n\r\n",
        "HTTP/1.1 304 Not Modified\r\nContent-Length: 5\r\n\r\n",
      ),
      server("HTTP/1.0 500 Oops\r\n\r\nHTTP/1.1 200 is only this page's text\r\n"),
    ],
    ["GET /a 200", "HEAD /b 404", "GET /c 304", "GET /d 500"],
  ],
  [
    "counted and chunked bodies that look like messages",
    "http",
    [
      client("PUT /a HTTP/1.1\r\ncontent-length:14\r\n\r\nGET / HTTP/1.1"),
      server(
        "HTTP/1.1 201 Created\r\nTransfer-Encoding: gzip, chunked\r\n\r\n11\r\nHTTP/1.1 500 No\r\n\r\n0\r\nEtag: x\r\n\r\n",
      ),
      client("\r\nPOST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\nA\r\ncdefghijkl\r\n0\r\n\r\n"),
      server(OK),
    ],
    ["PUT /a 201 GET / HTTP/1.1", "POST /b 200 abcdefghijkl"],
  ],
  [
    "100-continue, granted and refused",
    "http",
    [
      ...[
        client("PUT /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\n"),
        server("HTTP/1.1 100 Continue\r\n\r\n"),
        client("abc"),
        server(OK),
      ],
      client("PUT /b HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 5000\r\n\r\n"),
      ...[server("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n"), client(get("/c")), server(OK)],
    ],
    ["PUT /a 200 abc", "PUT /b 413", "GET /c 200"],
  ],
  [
    "request lines as attack tools send them",
    "http",
    [
      client("get /?id=1 or 1=1 http/1.1\n\n", "X-Y\t/../\0\xff  HTTP/9\r\nno colon\r\n\r\n", "GET /old\r\n"),
      server(OK, OK.replace("200", "400")),
    ],
    ["get /?id=1 or 1=1 200", "X-Y /../\0\xff 400", "GET /old 0"],
  ],
  [
    "a request that never ends",
    "http",
    [client("GET /slow HTTP/1.1\r\n"), client("X-a: b\r\n"), client("X-a")],
    ["GET /slow 0"],
  ],
  [
    "a tunnel, after the proxy has asked for a password",
    "tls",
    [
      ...[client("CONNECT example.org:443 HTTP/1.1\r\n\r\n"), server("HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")],
      client(`CONNECT example.org:443 HTTP/1.1\r\nProxy-Authorization: Basic ${base64(`ann:${SECRET}`)}\r\n\r\n`),
      ...[server("HTTP/1.1 200 Connected\r\n\r\n"), ...TLS],
    ],
    ["CONNECT example.org:443 407", "CONNECT example.org:443 200", "http ann succeeded password", "tls example.org"],
  ],
  [
    "a tunnel that the client does not wait for",
    "tls",
    [client("CONNECT example.org:443 HTTP/1.1\r\n\r\n", HELLO), server("HTTP/1.1 200 Connected\r\n\r\n")],
    ["CONNECT example.org:443 200", "tls example.org"],
  ],
  [
    "an upgrade",
    "http",
    [client(get("/chat", "Upgrade: websocket\r\n")), server("HTTP/1.1 101 Switching\r\n\r\n"), client(get("/framed"))],
    ["GET /chat 101"],
  ],
  [
    "a form that is refused in words",
    "http",
    [
      client(`POST /login HTTP/1.1\r\nCookie: id=${SECRET}\r\nContent-Length: 21\r\n\r\nuser=ann&pass=${SECRET}`),
      server("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n<p>Wrong \r\ne\r\npassword<form>\r\n0\r\n\r\n"),
    ],
    ["POST /login 200 user=ann&pass=***", "http ann failed password"],
  ],
  ...[SUITES[0], SUITES[1]].map((suite) => [
    `SSH under ${suite[0]}`,
    "ssh",
    sshDialogue([PROBE, WRONG_PASSWORD, RIGHT_PASSWORD], { suite }),
    of("ssh", "- failed password", "- succeeded password"),
  ]),
  [
    "FTP",
    "ftp",
    lines(
      ...[
        "220-Welcome\r\n 530 files\r\n220 Ready",
        "SYST",
        "530 Please log in",
        "USER ann",
        "331 Password?",
        `PASS ${SECRET}`,
        "530 Login incorrect",
      ],
      ...[`user bob\r\npass ${SECRET}`, "331 Password?\r\n530 Sorry, the maximum number of clients is reached"],
      ...[`USER bob\r\nPASS ${SECRET}`, "331 Password?\r\n230-Hello\r\n230 Logged in", "PASS again", "530 No"],
    ),
    of("ftp", "ann failed password", "bob succeeded password"),
  ],
  ["FTP with TLS", "tls", [...lines("220 Ready", "AUTH TLS", "234 Go on"), ...TLS], ["tls example.org"]],
  [
    "SMTP",
    "smtp",
    lines(
      ...[
        "220 mail.example ready",
        "EHLO me",
        "250-mail.example\r\n250 AUTH PLAIN LOGIN",
        "AUTH NONSENSE",
        "535 5.7.8 Invalid mechanism",
      ],
      ...[
        "AUTH LOGIN",
        "334 VXNlcm5hbWU6",
        base64("ann"),
        "334 UGFzc3dvcmQ6",
        base64(SECRET),
        "535 5.7.8 Authentication failed",
      ],
      ...[`AUTH PLAIN ${plain("bob")}`, "454 4.7.0 Temporary failure", "AUTH PLAIN", "334 ", "*", "501 Aborted"],
      ...["auth cram-md5", "334 PDEyMz4=", base64("cy 0123abcd"), "235 2.7.0 Welcome"],
    ),
    of("smtp", "ann failed password", "cy succeeded password"),
  ],
  [
    "SMTP with STARTTLS",
    "tls",
    [...lines("220 mail ESMTP", "EHLO me", "250 STARTTLS", "STARTTLS", "220 Go on"), ...TLS],
    ["tls example.org"],
  ],
  [
    "POP3",
    "pop3",
    lines(
      ...[
        "+OK Ready",
        "CAPA",
        "+OK\r\nUSER\r\nSASL PLAIN\r\n.",
        "USER ann",
        "+OK",
        `PASS ${SECRET}`,
        "-ERR [AUTH] Authentication failed",
      ],
      ...["APOP bob 0123", "-ERR [IN-USE] Locked", "AUTH PLAIN", "+ ", plain("bob"), "+OK Logged in"],
    ),
    of("pop3", "ann failed password", "bob succeeded password"),
  ],
  ["POP3 with STLS", "tls", [...lines("+OK Ready", "STLS", "+OK Go on"), ...TLS], ["tls example.org"]],
  [
    "IMAP",
    "imap",
    lines(
      ...["* OK Ready", `a LOGIN "a\\"n n" ${SECRET}\r\nb LOGIN {3}`, "+ Go on", `bob {7+}\r\n${SECRET}`],
      ...["b NO [AUTHENTICATIONFAILED] No\r\na NO Wrong", `c login cy ${SECRET}`, "c NO [UNAVAILABLE] Later"],
      ...["d AUTHENTICATE PLAIN", "+ ", plain("cy"), "* CAPABILITY IMAP4rev1\r\nd OK Logged in"],
    ),
    of("imap", "bob failed password", 'a"n n failed password', "cy succeeded password"),
  ],
  ["IMAP with STARTTLS", "tls", [...lines("* OK Ready", "a STARTTLS", "a OK Go on"), ...TLS], ["tls example.org"]],
  ...[
    ["a wrong password", write.postgresError("28P01", "password authentication failed"), ["ann failed password"]],
    [
      "a right password",
      raw(write.postgres("R", be32(12), "v=x"), write.postgres("R", be32(0))),
      ["ann succeeded password"],
    ],
    ["too many clients", write.postgresError("53300", "sorry, too many clients already"), []],
    ["no answer", raw(), ["ann not-visible password"]],
  ].map(([name, answer, logins]) => [
    `PostgreSQL, ${name}`,
    "postgresql",
    [
      ...[client(write.postgres("", be16(1234, 5679))), server("N"), client(write.postgresStartup("ann"))],
      ...[server(write.postgres("R", be32(10), "SCRAM-SHA-256\0\0")), client(write.postgres("p", "first"))],
      ...[server(write.postgres("R", be32(11), "r=x")), client(write.postgres("p", "proof")), server(answer)],
    ],
    of("postgresql", ...logins),
  ]),
  ...[
    ["trust", raw(write.postgres("R", be32(0)), write.postgres("Z", "I")), ["ann succeeded unknown"]],
    [
      "no such role",
      raw(write.postgres("R", be32(0)), write.postgresError("28000", 'role "ann" does not exist')),
      ["ann failed unknown"],
    ],
    ["starting up", write.postgresError("57P03", "the database system is starting up"), []],
    ["no rule for the address", write.postgresError("28000", "no pg_hba.conf entry"), []],
    ["a client that leaves to ask for the password", write.postgres("R", be32(3)), []],
  ].map(([name, answer, logins]) => [
    `PostgreSQL, ${name}`,
    "postgresql",
    [client(write.postgresStartup("ann")), server(answer)],
    of("postgresql", ...logins),
  ]),
  [
    "PostgreSQL with TLS",
    "tls",
    [client(write.postgres("", be16(1234, 5679))), server("S"), ...TLS],
    ["tls example.org"],
  ],
  ...[
    ["denied", raw([255], write.le(2, 1045), "#28000Access denied"), ["ann failed password"]],
    ["accepted", [0, 0, 0, 2, 0], ["ann succeeded password"]],
    ["too many connections", raw([255], write.le(2, 1203), "#42000Too many"), []],
  ].map(([name, answer, logins]) => [
    `MySQL, ${name}`,
    "mysql",
    [
      ...[
        server(write.MYSQL_GREETING),
        client(write.mysqlResponse(0x200, "ann\0\0")),
        server(write.mysql(2, [254], "mysql_native_password\0")),
      ],
      ...[client(write.mysql(3, Buffer.alloc(20))), server(write.mysql(4, answer))],
    ],
    of("mysql", ...logins),
  ]),
  [
    "MySQL with TLS",
    "tls",
    [server(write.MYSQL_GREETING), client(write.mysqlResponse(0xa00), HELLO)],
    ["tls example.org"],
  ],
  [
    "Redis",
    "redis",
    [
      client(
        write.redis("HELLO", "2"),
        write.redis("GET", "AUTH"),
        write.redis("auth", SECRET),
        `AUTH ann ${SECRET}\r\n`,
      ),
      server(
        "*2\r\n$4\r\n-ERR\r\n*1\r\n:1\r\n-NOAUTH Authentication required\r\n-ERR invalid password\r\n-WRONGPASS invalid pair\r\n",
      ),
      ...[client(write.redis("AUTH", SECRET)), server("-ERR max number of clients reached\r\n")],
      ...[client(write.redis("HELLO", "3", "AUTH", "bob", SECRET)), server("%1\r\n$1\r\na\r\n:1\r\n")],
    ],
    of("redis", "default failed password", "ann failed password", "bob succeeded password"),
  ],
  ...[
    ["3, refused", write.mqttConnect(4, 0xc4, "id", "will", "gone", "ann", SECRET), 5, ["ann failed password"]],
    ["5, refused", write.mqttConnect(5, 0xc0, "id", "ann", SECRET), 0x86, ["ann failed password"]],
    ["with a token for a name", write.mqttConnect(4, 0x80, "id", SECRET), 0, ["- succeeded password"]],
    ["unavailable", write.mqttConnect(4, 0xc0, "id", "ann", SECRET), 3, []],
    ["without credentials", write.mqttConnect(4, 0, "id"), 5, []],
  ].map(([name, connect, code, logins]) => [
    `MQTT ${name}`,
    "mqtt",
    [client(connect), server([0x20, 2, 0, code])],
    of("mqtt", ...logins),
  ]),
  ["Kerberos", "kerberos", kerberos(write.counted32), of("kerberos", ...KERBEROS)],
  [
    "LDAP",
    "ldap",
    [
      ...[client(write.ldapBind(1, "cn=any", "")), server(write.ldapResult(1, 0))],
      ...[client(write.ldapBind(2, "cn=app", SECRET)), server(write.ldapResult(2, 0))],
      client(write.ldapBind(300, "cn=ann", SECRET), write.ldapBind(301, "cn=bob", SECRET)),
      server(write.ldapResult(301, 51), write.ldapResult(300, 49)),
    ],
    of("ldap", "cn=app succeeded password", "cn=ann failed password"),
  ],
  [
    "LDAP with StartTLS",
    "tls",
    [
      client(write.ldap(1, 0x77, write.ber(0x80, "1.3.6.1.4.1.1466.20037"))),
      server(write.ldapResult(1, 0, 0x78)),
      ...TLS,
    ],
    ["tls example.org"],
  ],
  [
    "SMB 2",
    "smb",
    [
      ...[
        client(write.smb2(0, 0, 0)),
        server(write.smb2(0, 0, 0)),
        client(write.smb2(1, 1, 0, "NTLMSSP\0\x01")),
        server(write.smb2(1, 1, 0xc0000016)),
      ],
      ...[
        ["zoë", 0xc000006d, 0],
        ["", 0, 2],
        ["any", 0, 1],
        ["ann", 0, 0],
      ].flatMap(([user, status, flags], id) => [
        client(write.smb2(1, 2 + id, 0, Buffer.alloc(24), write.ntlm(user))),
        server(write.smb2(1, 2 + id, status, [9, 0, flags, 0])),
      ]),
    ],
    of("smb", "zo\xc3\xab failed password", "any not-visible password", "ann succeeded password"),
  ],
  [
    "SMB 1",
    "smb",
    [
      client(
        write.smb1Setup(
          1,
          0,
          [13],
          Buffer.alloc(14),
          [24, 0, 24, 0],
          Buffer.alloc(10 + 48 + 1),
          Buffer.from("ann\0group\0", "utf16le"),
        ),
      ),
      server(write.smb1Setup(1, 0xc000006d, [0, 0, 0])),
    ],
    ["smb ann failed password"],
  ],
];

const LONG_HELLO = write.clientHello("example.org", 1500);
const piece = (from, to) => write.cryptoFrame(from, LONG_HELLO.subarray(from, to));

export const OVER_UDP = [
  [
    "DNS, with every kind of answer",
    "dns",
    [
      client(write.dns(1, question)),
      server(
        write.dns(1, question, 0, [
          write.dnsRecord(5, raw([3], "CDN", [0xc0, 16])),
          write.dnsRecord(28, be16(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1)),
          write.dnsRecord(15, raw([0, 10], write.dnsName("mail.example"))),
          write.dnsRecord(16, "\x02ab\x01C"),
          write.dnsRecord(10, "\xff\0"),
        ]),
      ),
    ],
    ["www.example.org 1 0 cdn.example.org,2001:db8::1,mail.example,abC,\xff\0"],
  ],
  [
    "DNS, asked twice, unanswered, and answered unasked",
    "dns",
    [
      ...[client(write.dns(1, question)), client(write.dns(1, question)), client(write.dns(2, [["lost.example", 16]]))],
      ...[server(write.dns(2, [["other.example", 16]], 3)), server(write.dns(1, [], 5))],
    ],
    ["other.example 16 3", "www.example.org 1 5", "lost.example 16 -1"],
  ],
  ...[write.QUIC_ONE, write.QUIC_TWO, [0x1a2a3a4a, ...write.QUIC_ONE.slice(1)]].map((version) => [
    `QUIC ${version[0].toString(16)}, with its hello shuffled over two packets`,
    "quic",
    [
      client(write.quicInitial(raw(piece(900), [1, 0, 0], piece(0, 30)), 0, version)),
      server(write.quicInitial(piece(0, 9), 0, version)),
      client(write.quicInitial(raw([2, 0, 0, 0, 0], piece(30, 900)), 1, version)),
    ],
    ["tls example.org"],
  ]),
  ["Kerberos", "kerberos", kerberos(raw), of("kerberos", ...KERBEROS)],
];
