import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "tsdown";
import { cappedNode, ONE_GIB } from "../cli/caps.ts";

const ROOT = join(import.meta.dirname, "../..");
const HANG_MS = 60_000;

/** Compiles the child, since the source uses `import.meta.glob`. It stays in the package to find what Weir ships. */
async function compileChild() {
  mkdirSync(join(import.meta.dirname, "dist"), { recursive: true });
  const outDir = mkdtempSync(join(import.meta.dirname, "dist/run-"));
  await build({
    config: false,
    cwd: ROOT,
    entry: "test/fuzz/child.ts",
    outDir,
    unbundle: true,
    dts: false,
    logLevel: "error",
    checks: { pluginTimings: false },
    alias: { "weir-ids": join(ROOT, "src/index.ts") },
  });
  return outDir;
}

/** Runs cases one at a time in a child process under a memory cap, and starts another when one dies or hangs. */
export class Fuzzer {
  /** The names of the targets. */
  targets = [];
  private readonly folder = mkdtempSync(join(tmpdir(), "weir-fuzz-"));
  /** Holds the input of the latest case. */
  readonly input = join(this.folder, "input");
  private child;
  /** Settles the wait for the child. */
  private answer;

  private constructor(private readonly compiled) {}

  /** `samples` are the paths of real files to mutate beside the seeds. */
  static async start(samples = []) {
    const fuzzer = new Fuzzer(await compileChild());
    writeFileSync(join(fuzzer.folder, "samples"), JSON.stringify(samples));
    await fuzzer.startChild().catch((error) => {
      fuzzer.stop();
      throw error;
    });
    return fuzzer;
  }

  /** Takes `{ target, seed, index }` or `{ target, file }`, and gives what the oracle says. */
  async run(job) {
    if (!this.child) await this.startChild();
    this.child.send(job);
    return this.nextAnswer();
  }

  stop() {
    this.child?.kill();
    for (const folder of [this.folder, this.compiled]) rmSync(folder, { recursive: true });
  }

  private async startChild() {
    const args = ["--expose-gc", join(this.compiled, "child.mjs"), this.input, join(this.folder, "samples")];
    let errors = "";
    this.child = spawn(...cappedNode(ONE_GIB, args), { stdio: ["ignore", "ignore", "pipe", "ipc"] });
    this.child.stderr.on("data", (text) => {
      errors += text;
    });
    this.child.on("message", (answer) => this.answer(answer));
    this.child.on("close", (status, signal) => {
      this.child = undefined;
      this.answer({
        fault: signal === "SIGKILL" ? "it hung" : `it ended with ${signal ?? status}\n${errors.slice(0, 4000)}`,
      });
    });
    const ready = await this.nextAnswer();
    if (ready.fault) throw new Error(`the child did not start: ${ready.fault}`);
    this.targets = ready;
  }

  private async nextAnswer() {
    const timer = setTimeout(() => this.child.kill("SIGKILL"), HANG_MS);
    const answer = await new Promise((resolve) => {
      this.answer = resolve;
    });
    clearTimeout(timer);
    return answer;
  }
}
