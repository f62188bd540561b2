import { SERVER } from "../rig/network.ts";
import { vsftpd } from "../servers/ftp.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { samba } from "../servers/samba.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { type Batch, guessing, PATIENTLY } from "../stories/guessing.ts";

// Its HTTP module fails with Debian 12's libcurl.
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

export const scenarios = [
  ...guessing(sshd, ["fast", "fast", "spray", "steady", "spread", "spread", "slow", "slowest"], login),
  ...guessing(dropbear, ["fast"], login),
  ...guessing(vsftpd(), ["steady"], login),
  ...guessing(vsftpd("starttls"), ["fast"], login),
  ...guessing(mail("smtp"), ["spray"], login),
  ...guessing(mail("smtp", "starttls"), ["spread"], login),
  ...guessing(mail("smtp", "implicit"), ["steady"], login),
  ...guessing(mail("imap"), ["slow"], login),
  ...guessing(mail("imap", "implicit"), ["spray"], login, PATIENTLY),
  ...guessing(mail("pop3", "implicit"), ["fast"], login),
  ...guessing(postgres(), ["spray", "slowest"], login),
  ...guessing(mariadb(), ["spray", "slow"], login),
  ...guessing(samba(), ["fast", "spread"], login, { ipv4Only: true }),
];
