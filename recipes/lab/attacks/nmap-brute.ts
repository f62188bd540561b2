import { SERVER } from "../rig/network.ts";
import { vsftpd } from "../servers/ftp.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { redis } from "../servers/redis.ts";
import { sshd } from "../servers/ssh.ts";
import { PRIVATE_PATH, type Web, web } from "../servers/web.ts";
import { REFUSAL } from "../servers/web-app.ts";
import { type Batch, guessing } from "../stories/guessing.ts";

export const packages = ["nmap"];

/** The plus sign runs a script whatever the port's number. */
function call({ service, users, passwords, threads, ipv6 }: Batch, script: string, ...more: string[]): string {
  const settings = [
    `userdb=${users}`,
    `passdb=${passwords}`,
    `brute.threads=${threads}`,
    `brute.start=${threads}`,
    ...more,
  ];
  return `nmap -n -Pn ${ipv6 ? "-6" : ""} -p ${service.port} --script +${script}-brute --script-args '${settings}' ${SERVER}`;
}

const nmap = (batch: Batch): string => call(batch, batch.service.protocol);
const basic = (batch: Batch): string => call(batch, "http", `http-brute.path=${PRIVATE_PATH}`);

function form(batch: Batch<Web>): string {
  const { path, userField, passwordField } = batch.service.form;
  const settings = [
    `path=${path}`,
    "method=POST",
    `uservar=${userField}`,
    `passvar=${passwordField}`,
    `onfailure=${REFUSAL}`,
  ];
  return call(batch, "http-form", ...settings.map((setting) => `http-form-brute.${setting}`));
}

export const scenarios = [
  ...guessing(sshd, ["fast", "fast", "spray", "steady", "spread"], nmap),
  ...guessing(vsftpd(), ["fast", "steady"], nmap),
  ...guessing(mail("smtp"), ["fast"], nmap),
  ...guessing(mail("imap"), ["fast"], nmap),
  ...guessing(mail("pop3"), ["fast"], nmap),
  ...guessing(postgres({ md5: true }), ["fast"], (batch) => call(batch, "pgsql")),
  ...guessing(mariadb(), ["fast", "steady"], nmap),
  ...guessing(redis, ["fast"], nmap),
  ...guessing(web({ tls: false, login: "basic" }), ["fast"], basic),
  ...guessing(web({ tls: true, login: "basic" }), ["steady", "spread"], basic),
  ...guessing(web({ tls: false, login: 200 }), ["fast"], form),
  ...guessing(web({ tls: true, login: 302 }), ["fast"], form),
];
