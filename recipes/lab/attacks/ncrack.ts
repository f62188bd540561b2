import { SERVER } from "../rig/network.ts";
import { vsftpd } from "../servers/ftp.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { mosquitto } from "../servers/mqtt.ts";
import { postgres } from "../servers/postgres.ts";
import { samba } from "../servers/samba.ts";
import { sshd } from "../servers/ssh.ts";
import { PRIVATE_PATH, web } from "../servers/web.ts";
import { type Batch, guessing, PATIENTLY } from "../stories/guessing.ts";

// Its modules for Redis and SMB 2 hang on these servers.
export const packages = ["ncrack"];

const MODULES: Record<string, string> = { postgres: "psql", "http-basic": "http" };

function ncrack({ service: { protocol, port, tls }, users, passwords, threads, ipv6 }: Batch): string {
  const options = [`CL=${threads}`, tls && "ssl", protocol === "http-basic" && `path=${PRIVATE_PATH}`].filter(Boolean);
  return `ncrack ${ipv6 ? "-6" : ""} -U ${users} -P ${passwords} -p ${MODULES[protocol] ?? protocol}:${port} -g ${options} ${SERVER}`;
}

export const scenarios = [
  ...guessing(sshd, ["fast", "fast", "spray", "steady", "steady", "spread", "slow"], ncrack),
  ...guessing(vsftpd(), ["fast", "slow"], ncrack),
  ...guessing(mail("imap"), ["spray"], ncrack, PATIENTLY),
  ...guessing(mail("pop3"), ["fast", "spread"], ncrack, PATIENTLY),
  ...guessing(mail("pop3", "implicit"), ["steady"], ncrack),
  ...guessing(postgres({ md5: true }), ["fast", "steady"], ncrack),
  ...guessing(mariadb(), ["fast"], ncrack),
  ...guessing(mosquitto, ["fast", "spray", "steady", "spread", "slow"], ncrack),
  ...guessing(samba({ smb1: true }), ["fast", "steady"], ncrack),
  ...guessing(web({ tls: false, login: "basic" }), ["fast", "spread"], ncrack),
  ...guessing(web({ tls: true, login: "basic" }), ["fast"], ncrack),
];
