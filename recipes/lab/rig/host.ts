import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { OUTPUT } from "./sandbox.ts";

const COMMAND_SECONDS = 150;
const OUT_OF_TIME = [124, 137];
const MOST_TRANSCRIBED = 300;

export interface Outcome {
  readonly ok: boolean;
  readonly outOfTime: boolean;
  readonly output: string;
}

let commands = 0;

/** A shell script in a host. Its output goes to a file, since what it leaves running would hold a pipe open. */
class Job {
  private readonly number = ++commands;
  private readonly outputPath = `/run/commands/${this.number}`;
  readonly child: ChildProcess;
  readonly ended: Promise<Outcome>;

  constructor(host: Host, script: string, wrapper: string[]) {
    const began = new Date().toISOString();
    const file = openSync(this.outputPath, "a");
    const [program, ...words] = [...wrapper, ...host.enter, "bash", "-ec", script];
    this.child = spawn(program, words, { stdio: ["ignore", file, file] });
    closeSync(file);
    this.ended = once(this.child, "exit").then(([code, signal]) => {
      const output = readFileSync(this.outputPath, "utf8");
      rmSync(this.outputPath);
      if (this.number <= MOST_TRANSCRIBED) {
        const shown = output.length > 3000 ? `${output.slice(0, 1500)}\n…\n${output.slice(-1500)}` : output;
        const entry = `${began} ${host.name} $ ${script}\n${shown}[${code ?? signal}]\n\n`;
        appendFileSync(join(OUTPUT, "commands.txt"), entry);
      }
      return { ok: code === 0, outOfTime: OUT_OF_TIME.includes(code) || signal === "SIGKILL", output };
    });
  }
}

/** A program that keeps running. If it ends before it is stopped, the run fails. */
export class Daemon {
  private job?: Job;

  constructor(
    private readonly launch: () => Job,
    private readonly ready: () => Promise<unknown>,
    private readonly signal: NodeJS.Signals,
  ) {}

  async start(): Promise<this> {
    const job = this.launch();
    this.job = job;
    job.ended.then(({ output }) => {
      if (this.job === job) throw new Error(`${job.child.spawnargs.at(-1)} ended early: ${output.slice(-400)}`);
    });
    await this.ready();
    return this;
  }

  /** Gives what the program printed. */
  async stop(): Promise<string> {
    const { job } = this;
    if (!job) return "";
    this.job = undefined;
    job.child.kill(this.signal);
    return (await job.ended).output;
  }
}

export interface DaemonOptions {
  /** A port on which it listens when it is ready, or a command that then succeeds. */
  readonly ready?: number | string;
  readonly signal?: NodeJS.Signals;
  /** Its timing is part of the measurement, so it does not yield to other work. */
  readonly punctual?: boolean;
}

/** A network namespace that has no route out of the run. */
export class Host {
  /** The words that put a command in this host. The router is the run's own namespace. */
  readonly enter: string[];

  constructor(
    readonly name: string,
    readonly address: string,
  ) {
    this.enter = name === "router" ? [] : ["ip", "netns", "exec", name];
  }

  /** Runs a script that may fail. */
  attempt(script: string, seconds = COMMAND_SECONDS, signal = "TERM"): Promise<Outcome> {
    const limit = Math.max(seconds, 1).toFixed(1);
    return new Job(this, script, ["nice", "timeout", "--signal", signal, "--kill-after", "3", limit]).ended;
  }

  /** Runs a script that must succeed, and gives its output. */
  async sh(script: string, seconds?: number): Promise<string> {
    const { ok, output } = await this.attempt(script, seconds);
    if (!ok) throw new Error(`${script.slice(0, 200)} failed: ${output.slice(-400)}`);
    return output;
  }

  /** Like `sh`, but a script that is still running after `seconds` is interrupted, which is no failure. */
  async runFor(seconds: number, script: string): Promise<string> {
    const { ok, outOfTime, output } = await this.attempt(script, seconds, "INT");
    if (!ok && !outOfTime) throw new Error(`${script.slice(0, 200)} failed: ${output.slice(-400)}`);
    return output;
  }

  /** Drops the packets that match any of these nftables rules, and gives a function that ends that. */
  async drop(hook: "input" | "output", ...rules: string[]): Promise<() => Promise<unknown>> {
    const table = `inet drop${commands}`;
    const body = rules.map((rule) => `${hook === "input" ? "iif" : "oif"} eth0 ${rule} drop;`).join(" ");
    await this.sh(`nft 'table ${table} { chain ${hook} { type filter hook ${hook} priority 0; ${body} }; }'`);
    return () => this.sh(`nft delete table ${table}`);
  }

  serve(script: string, { ready = "true", signal = "SIGTERM", punctual }: DaemonOptions = {}): Promise<Daemon> {
    const check = typeof ready === "number" ? `ss -Hlntu sport = :${ready} | grep -q .` : ready;
    // With no limit, timeout still passes a signal on to every process of the script.
    const launch = (): Job => new Job(this, script, [...(punctual ? [] : ["nice"]), "timeout", "0"]);
    return new Daemon(launch, () => this.sh(`until ${check}; do sleep 0.3; done`), signal).start();
  }
}
