import { SERVER } from "../rig/network.ts";
import { vsftpd } from "../servers/ftp.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { redis } from "../servers/redis.ts";
import { samba } from "../servers/samba.ts";
import { dropbear, sshd } from "../servers/ssh.ts";
import { PRIVATE_PATH, type Web, web } from "../servers/web.ts";
import { REFUSAL } from "../servers/web-app.ts";
import { type Batch, guessing } from "../stories/guessing.ts";

export const packages = ["hydra"];

function call({ service, users, passwords, threads, ipv6 }: Batch, module: string, option = ""): string {
  const lists = `${module === "redis" ? "" : `-L ${users}`} -P ${passwords}`;
  const flags = `${ipv6 ? "-6" : ""} ${service.tls === "implicit" ? "-S" : ""}`;
  return `hydra -I ${flags} ${lists} -t ${threads} -s ${service.port} ${SERVER} ${module} ${option}`;
}

const hydra = (batch: Batch): string =>
  call(batch, batch.service.protocol, batch.service.tls === "starttls" ? "TLS" : "");
const database = (batch: Batch): string => call(batch, batch.service.protocol, "app");
const basic = (batch: Batch): string => call(batch, "http-get", PRIVATE_PATH);

function form(batch: Batch<Web>): string {
  const { path, userField, passwordField } = batch.service.form;
  return call(batch, "http-post-form", `'${path}:${userField}=^USER^&${passwordField}=^PASS^:F=${REFUSAL}'`);
}

export const scenarios = [
  ...guessing(
    sshd,
    ["fast", "fast", "fast", "spray", "steady", "steady", "spread", "spread", "slow", "slowest"],
    hydra,
  ),
  ...guessing(dropbear, ["fast", "steady"], hydra),
  ...guessing(vsftpd(), ["fast", "steady", "spread", "slowest"], hydra),
  ...guessing(mail("smtp"), ["fast", "spread"], hydra),
  ...guessing(mail("smtp", "starttls"), ["steady"], hydra),
  ...guessing(mail("smtp", "implicit"), ["fast", "slow"], hydra),
  ...guessing(mail("imap"), ["fast"], hydra),
  ...guessing(mail("imap", "implicit"), ["fast", "spread", "slowest"], hydra),
  ...guessing(mail("pop3"), ["steady"], hydra),
  ...guessing(mail("pop3", "implicit"), ["fast"], hydra),
  ...guessing(postgres(), ["fast", "steady", "slow"], database, { usualPorts: true }),
  ...guessing(postgres({ tls: "starttls" }), ["fast"], database, { usualPorts: true }),
  ...guessing(mariadb(), ["fast", "spread"], database),
  ...guessing(redis, ["fast", "steady", "spread", "slow"], hydra),
  ...guessing(samba({ smb1: true }), ["fast", "steady"], hydra),
  ...guessing(web({ tls: false, login: "basic" }), ["fast", "steady", "spread"], basic),
  ...guessing(web({ tls: true, login: "basic" }), ["fast", "spread"], basic),
  ...guessing(web({ tls: false, login: 200 }), ["fast", "spread", "slow"], form),
  ...guessing(web({ tls: false, login: 302 }), ["fast", "steady"], form),
  ...guessing(web({ tls: false, login: 303 }), ["fast", "steady", "spray"], form),
  ...guessing(web({ tls: true, login: 303 }), ["fast"], form),
  ...guessing(web({ tls: true, login: 200 }), ["steady"], form),
  ...guessing(web({ tls: true, login: 302 }), ["spray"], form),
];
