import { SERVER } from "../rig/network.ts";
import type { LoginService, Server } from "../scenario.ts";
import { vsftpd } from "../servers/ftp.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { samba } from "../servers/samba.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { PRIVATE_PATH, type Web, web } from "../servers/web.ts";
import { REFUSAL } from "../servers/web-app.ts";
import { type Batch, guessing, type Pace } from "../stories/guessing.ts";

// Its STARTTLS for SMTP is too old for the server.
export const packages = ["medusa"];

function medusa<Target extends LoginService>(
  server: Server<Target>,
  paces: Pace[],
  module: (service: Target) => string = ({ protocol }) => protocol,
) {
  const call = ({ service, users, passwords, threads }: Batch<Target>): string =>
    `medusa -b -h ${SERVER} -n ${service.port} ${service.tls === "implicit" ? "-s" : ""} -U ${users} -P ${passwords} -t ${threads} -M ${module(service)}`;
  return guessing(server, paces, call, { ipv4Only: true });
}

const basic = (): string => `http -m AUTH:BASIC -m DIR:${PRIVATE_PATH.slice(1)}`;
const form = ({ form: { path, userField, passwordField } }: Web): string =>
  `web-form -m FORM:${path.slice(1)} -m DENY-SIGNAL:${REFUSAL} -m 'FORM-DATA:post?${userField}=&${passwordField}=&go=1'`;

export const scenarios = [
  ...medusa(sshd, ["fast", "fast", "spray", "steady", "steady", "spread", "spread", "slow", "slowest"]),
  ...medusa(dropbear, ["fast"]),
  ...medusa(vsftpd(), ["fast", "spray"]),
  ...medusa(vsftpd("starttls"), ["steady"]),
  ...medusa(mail("smtp"), ["steady", "slowest"]),
  ...medusa(mail("imap"), ["steady", "spread"]),
  ...medusa(mail("imap", "implicit"), ["steady"]),
  ...medusa(mail("pop3"), ["fast", "slow"]),
  ...medusa(mail("pop3", "implicit"), ["spread"]),
  ...medusa(postgres(), ["fast", "spread"], () => "postgres -m DB:app"),
  ...medusa(mariadb(), ["fast", "steady"]),
  ...medusa(samba({ smb1: true }), ["fast", "spray"], () => "smbnt"),
  ...medusa(web({ tls: false, login: "basic" }), ["spray", "spread", "slow"], basic),
  ...medusa(web({ tls: true, login: "basic" }), ["steady"], basic),
  ...medusa(web({ tls: false, login: 200 }), ["steady"], form),
  ...medusa(web({ tls: true, login: 200 }), ["fast"], form),
];
