import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { EveRecord } from "weir-ids";
import { weirCommand } from "./measure.ts";

/** Polls until `check` gives something, and gives that. */
export async function until<Found>(what: string, check: () => Found, seconds = 20): Promise<NonNullable<Found>> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(20)) {
    const found = check();
    if (found) return found;
  }
  throw new Error(`waited ${seconds} s in vain for ${what}`);
}

/** The most memory that a running process has held, in megabytes. Needs Linux. */
export function peakMegabytes(pid: number | string | undefined): number {
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024);
}

/** A program running in a namespace, with each line of its output and when it came. */
export class Program {
  readonly lines: { text: string; time: number }[] = [];
  stderr = "";
  readonly ended: Promise<number | null>;

  constructor(readonly child: ChildProcess) {
    let rest = "";
    child.stdout?.setEncoding("utf8").on("data", (chunk) => {
      const texts = (rest + chunk).split("\n");
      rest = texts.pop() ?? "";
      this.lines.push(...texts.map((text) => ({ text, time: Date.now() })));
    });
    child.stderr?.setEncoding("utf8").on("data", (chunk) => {
      this.stderr += chunk;
    });
    this.ended = once(child, "close").then(([status]) => status);
  }

  get records(): (EveRecord & { seenAt: number })[] {
    return this.lines.map(({ text, time }) => ({ ...JSON.parse(text), seenAt: time }));
  }

  async says(notice: RegExp): Promise<this> {
    await until(`${notice}`, () => notice.test(this.stderr) || this.child.exitCode !== null);
    if (!notice.test(this.stderr)) throw new Error(`expected ${notice}, but got: ${this.stderr}`);
    return this;
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    this.child.kill(signal);
    return this.ended;
  }
}

/** A network namespace that has no route out of the lab. */
export class Host {
  readonly address: string;
  readonly address6: string;

  constructor(
    readonly namespace: string,
    number: number,
  ) {
    this.address = `198.51.100.${number}`;
    this.address6 = `2001:db8:0:${number}::1`;
  }

  run(...command: string[]): { status: number | null; stdout: string; stderr: string } {
    return spawnSync("ip", ["netns", "exec", this.namespace, ...command], { encoding: "utf8", maxBuffer: 1 << 28 });
  }

  /** Runs a shell script that must succeed. */
  sh(script: string): string {
    const { status, stdout, stderr } = this.run("sh", "-ec", script);
    if (status !== 0) throw new Error(`${script} failed: ${stderr}`);
    return stdout;
  }

  start(...command: string[]): Program {
    return new Program(spawn("ip", ["netns", "exec", this.namespace, ...command]));
  }

  weir(...args: string[]): ReturnType<Host["run"]> {
    return this.run(...weirCommand(...args));
  }

  /** Resolves once `weir detect` is capturing. */
  watch(...args: string[]): Promise<Program> {
    return this.start(...weirCommand("detect", "--json", ...args)).says(/Listening on/);
  }

  reaches(address: string, ...options: string[]): boolean {
    const url = `http://${address.includes(":") ? `[${address}]` : address}/`;
    return this.run("curl", "-sf", "--noproxy", "*", "-m", "0.7", ...options, url).status === 0;
  }
}

/** A server with nginx and a bridge named `lab`, and clients on that bridge. Needs root. */
export class Lab {
  readonly folder = mkdtempSync(join(tmpdir(), "weir-lab-"));
  private readonly prefix = `weir-${randomBytes(3).toString("hex")}`;
  private readonly hosts: Host[] = [];
  readonly server = this.addHost(1);

  constructor() {
    // nginx and tcpdump give up root.
    chmodSync(this.folder, 0o755);
    this.server.sh("ip link add lab address 02:00:00:00:00:01 type bridge");
    this.configure(this.server, "lab");
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  addClient(number: number): Host {
    const client = this.addHost(number);
    this.server.sh(`ip link add port${number} type veth peer name eth0 netns ${client.namespace}
      ip link set port${number} master lab up`);
    this.configure(client, "eth0");
    return client;
  }

  addHost(number: number): Host {
    const host = new Host(`${this.prefix}-${number}`, number);
    execFileSync("ip", ["netns", "add", host.namespace]);
    this.hosts.push(host);
    host.sh("ip link set lo up");
    return host;
  }

  async serveWeb(host = this.server): Promise<void> {
    const path = this.path(`${host.namespace}.conf`);
    writeFileSync(this.path("index.html"), "<p>A page of ordinary size.</p>\n".repeat(40));
    writeFileSync(
      path,
      `daemon off; pid ${path}.pid; events { worker_connections 1000; }
       http { access_log off; server { listen 80; listen [::]:80; root ${this.folder}; } }`,
    );
    host.start("nginx", "-e", "stderr", "-c", path);
    await until("nginx", () => host.reaches("127.0.0.1"));
  }

  /** Ends whatever runs in the lab's namespaces, and deletes them. */
  close(): void {
    for (const { namespace } of this.hosts.splice(0)) {
      const pids = execFileSync("ip", ["netns", "pids", namespace], { encoding: "utf8" }).match(/\d+/g);
      if (pids) spawnSync("sh", ["-c", `kill -9 ${pids.join(" ")}`]);
      execFileSync("ip", ["netns", "delete", namespace]);
    }
    rmSync(this.folder, { recursive: true, force: true });
  }

  private configure(host: Host, link: string): void {
    host.sh(`ip address add ${host.address}/24 dev ${link}
      ip address add ${host.address6}/48 dev ${link} nodad
      ip link set ${link} up`);
  }
}
