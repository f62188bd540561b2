import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Program } from "./lab.ts";
import { weirCommand } from "./measure.ts";

type Start = (...command: string[]) => Program;

const startHere: Start = (program, ...args) => new Program(spawn(program, args));

/** A `nats-server` on loopback, and the members of a fleet that use it. */
export class LocalFleet {
  readonly folder = mkdtempSync(join(tmpdir(), "weir-fleet-"));
  server?: Program;
  /** Chosen by the server at its first start. */
  port = -1;
  /** The flags with which members connect, after `--server`'s value. */
  flags: string[] = [];
  /** What stands before the host in the server's URL. */
  login = "";
  private readonly programs: Program[] = [];

  /** `start` can run everything inside a network namespace. */
  constructor(private readonly start = startHere) {}

  get url(): string {
    return `nats://${this.login}127.0.0.1:${this.port}`;
  }

  /** Starts the server, again if need be, with the same port and data. */
  async serve(configuration = ""): Promise<this> {
    const path = join(this.folder, "nats.conf");
    writeFileSync(
      path,
      `host: 127.0.0.1\nport: ${this.port}\njetstream { store_dir: "${this.folder}" }\n${configuration}`,
    );
    this.server = await this.keep(this.start("nats-server", "-c", path)).says(/Server is ready/);
    this.port = Number(/client connections on 127.0.0.1:(\d+)/.exec(this.server.stderr)?.[1]);
    return this;
  }

  member(role: string, ...args: string[]): Program {
    return this.keep(this.start(...weirCommand("fleet", role, "--server", this.url, ...this.flags, ...args)));
  }

  /** Runs a member that must end by itself, and well. */
  async run(role: string, ...args: string[]): Promise<Program> {
    const program = this.member(role, ...args);
    if ((await program.ended) !== 0) throw new Error(`weir fleet ${role} failed: ${program.stderr}`);
    return program;
  }

  async close(): Promise<void> {
    await Promise.all(this.programs.splice(0).map((program) => program.stop("SIGKILL")));
    rmSync(this.folder, { recursive: true, force: true });
  }

  private keep(program: Program): Program {
    this.programs.push(program);
    return program;
  }
}
