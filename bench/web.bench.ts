import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Random } from "weir-ids";
import { runDetector } from "../recipes/detector/incidents.ts";
import { blazeHttp, type Sample } from "../recipes/web/public-sets.ts";
import { requestFeed } from "../recipes/web/requests.ts";
import { threeDigits } from "./support/measure.ts";

const ORDINARY = 2000;
const PORT = 18_941;
const MODULES = ["mpm_prefork", "authz_core", "unique_id", "security2"];
const TICKS_A_SECOND = 100;

/** Debian's rules at their defaults. The server holds no page, so only the rules answer with 403. */
function configuration(folder: string, engine: string): string {
  return `${MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join("\n")}
    ServerName localhost
    Listen 127.0.0.1:${PORT}
    User nobody
    Group nogroup
    PidFile ${folder}/pid
    ErrorLog /dev/null
    DocumentRoot ${folder}
    Include /etc/modsecurity/modsecurity.conf-recommended
    SecRuleEngine ${engine}
    SecStatusEngine Off
    SecAuditEngine Off
    SecAuditLog ${folder}/audit.log
    SecDataDir ${folder}
    SecTmpDir ${folder}
    Include /usr/share/modsecurity-crs/owasp-crs.load
  `;
}

/** The set's bodies are cut, so their lengths are stated anew. */
async function statusOf({ raw = "", asked: { body = "" } }: Sample): Promise<number> {
  const head = raw.split(/\r?\n\r?\n/, 1)[0].split(/\r?\n/);
  const kept = head.filter((line) => !/^(?:content-length|transfer-encoding|connection):/i.test(line));
  const length = body !== "" || /^(?:POST|PUT)/.test(raw) ? [`Content-Length: ${body.length}`] : [];
  const socket = connect(PORT, "127.0.0.1");
  socket.write([...kept, ...length, "Connection: close", "", body].join("\r\n"), "latin1");
  const [answer] = await once(socket, "data");
  socket.destroy();
  return Number(`${answer}`.split(" ")[1]);
}

function cpuSecondsOf(pid?: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ");
  return (Number(fields[13]) + Number(fields[14])) / TICKS_A_SECOND;
}

async function apache(engine: string, samples: readonly Sample[]) {
  const folder = mkdtempSync(join(tmpdir(), "weir-modsecurity-"));
  chmodSync(folder, 0o777);
  writeFileSync(join(folder, "apache.conf"), configuration(folder, engine));
  const server = spawn("apache2", ["-X", "-f", join(folder, "apache.conf")], { stdio: "inherit" });
  try {
    while (!(await statusOf(samples[0]).catch(() => 0))) {
      if (server.exitCode !== null) throw new Error("install apache2, libapache2-mod-security2 and modsecurity-crs");
      await setTimeout(200);
    }
    const [before, statuses] = [cpuSecondsOf(server.pid), [] as number[]];
    for (const sample of samples) statuses.push(await statusOf(sample));
    return { statuses, seconds: cpuSecondsOf(server.pid) - before };
  } finally {
    server.kill();
    if (server.exitCode === null) await once(server, "exit");
    rmSync(folder, { recursive: true });
  }
}

const all = blazeHttp();
const attacks = all.filter(({ isAttack }) => isAttack);
const samples = [...attacks, ...new Random(1).shuffle(all.filter(({ isAttack }) => !isAttack)).slice(0, ORDINARY)];
const [ruled, bare] = [await apache("On", samples), await apache("Off", samples)];
const refused = (isAttack: boolean): number =>
  samples.filter((sample, at) => sample.isAttack === isAttack && ruled.statuses[at] === 403).length;
console.log(
  `ModSecurity refuses ${refused(true)} of ${attacks.length} attacks, and ${refused(false)} of ${ORDINARY} others.`,
);

// A start costs each of them the same however many requests follow, so it is left out.
await runDetector(requestFeed(all.slice(0, ORDINARY).map(({ asked }) => asked)), {});
const before = process.cpuUsage();
await runDetector(requestFeed(samples.map(({ asked }) => asked)), {});
const { user, system } = process.cpuUsage(before);
console.table({
  "ModSecurity, less Apache's own": {
    "CPU µs a request": threeDigits((1e6 * (ruled.seconds - bare.seconds)) / samples.length),
  },
  "Weir, with masking and every detector": { "CPU µs a request": threeDigits((user + system) / samples.length) },
});
