import { SERVER } from "../rig/network.ts";
import { vsftpd } from "../servers/ftp.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { samba } from "../servers/samba.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { PRIVATE_PATH, type Web, web } from "../servers/web.ts";
import { type Batch, guessing } from "../stories/guessing.ts";

export const packages = ["patator"];

const MODULES: Record<string, string> = { pop3: "pop", postgres: "pgsql" };
const call = ({ users, passwords, threads }: Batch, words: string): string =>
  `patator ${words} 0=${users} 1=${passwords} -t ${threads}`;

function login(batch: Batch): string {
  const { protocol, port, tls } = batch.service;
  const upgrade = protocol === "ftp" ? "tls=1" : "starttls=1 helo='ehlo client.lab.test'";
  const security =
    tls === "implicit" ? "ssl=1" : tls ? upgrade : protocol === "smtp" ? "helo='ehlo client.lab.test'" : "";
  return call(
    batch,
    `${MODULES[protocol] ?? protocol}_login host=${SERVER} port=${port} user=FILE0 password=FILE1 ${security}`,
  );
}

const basic = (batch: Batch<Web>): string =>
  call(batch, `http_fuzz url=${batch.service.url}${PRIVATE_PATH} user_pass=FILE0:FILE1`);

function form(batch: Batch<Web>): string {
  const {
    url,
    form: { path, userField, passwordField },
  } = batch.service;
  return call(batch, `http_fuzz url=${url}${path} method=POST body='${userField}=FILE0&${passwordField}=FILE1'`);
}

const ipv4 = { ipv4Only: true };

export const scenarios = [
  ...guessing(sshd, ["fast", "fast", "spray", "steady", "spread", "slow", "slowest"], login),
  ...guessing(dropbear, ["fast"], login),
  ...guessing(vsftpd(), ["steady"], login),
  ...guessing(vsftpd("starttls"), ["fast"], login),
  ...guessing(mail("smtp"), ["spray"], login),
  ...guessing(mail("smtp", "starttls"), ["spread"], login),
  ...guessing(mail("smtp", "implicit"), ["steady"], login),
  ...guessing(mail("imap"), ["slow"], login),
  ...guessing(mail("imap", "implicit"), ["spray"], login),
  ...guessing(mail("pop3", "implicit"), ["fast"], login),
  ...guessing(postgres(), ["spray", "slowest"], login),
  ...guessing(mariadb(), ["spray", "slow"], login),
  ...guessing(samba(), ["fast", "spread"], login, ipv4),
  ...guessing(web({ tls: true, login: "basic" }), ["spray"], basic),
  ...guessing(web({ tls: false, login: 200 }), ["spray", "slowest"], form),
  ...guessing(web({ tls: false, login: 302 }), ["fast", "slow"], form),
  ...guessing(web({ tls: false, login: 401 }), ["fast", "steady", "spread"], form),
  ...guessing(web({ tls: true, login: 200 }), ["fast"], form),
  ...guessing(web({ tls: true, login: 302 }), ["steady"], form),
  ...guessing(web({ tls: true, login: 401 }), ["fast", "slow"], form),
];
