import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { runProgram } from "../blocking/run-program.ts";
import { gobgpArguments, gobgpConfiguration } from "./gobgp-input.ts";
import type { UpstreamRule } from "./rule.ts";
import type { UpstreamSettings } from "./settings.ts";

const SILENCE_SECONDS = 30;
/** With a socket for its input, as Node gives it, bash would otherwise run the user's .bashrc. */
const SCRIPT = ["--norc", "-c"];
const COMMAND_MS = 20_000;
const START_MS = 90_000;

/**
 * BGP has no expiry, but a router drops all that a session brought when it ends. So gobgpd lives only while Weir keeps
 * writing lines to this shell, and the kernel kills it when the shell ends, however that comes about.
 */
const GUARD = `trap 'rm -rf "$0"' EXIT
setpriv --pdeathsig KILL gobgpd -t json -f "$0/config.json" --api-hosts "unix://$0/api" --pprof-disable --cpus 1 </dev/null &
while read -r -t ${SILENCE_SECONDS} && kill -0 $! 2>/dev/null; do :; done`;

/** One run of GoBGP, which belongs to this process. Its API is a socket in a folder that nobody else can enter. */
export class Speaker {
  /** The routers whose session is up. */
  readonly peers = new Set<string>();
  private readonly ended: Promise<unknown>;
  private readonly configured = new AbortController();
  private complaint = "";

  private constructor(
    private readonly guard: ChildProcessWithoutNullStreams,
    private readonly folder: string,
    private readonly settings: UpstreamSettings,
    private readonly run: RunOptions,
  ) {
    this.ended = once(guard, "exit").finally(() => this.peers.clear());
    guard.stdin.on("error", () => {});
    for (const input of [guard.stdout, guard.stderr]) createInterface({ input }).on("line", (line) => this.read(line));
  }

  static async start(settings: UpstreamSettings, run: RunOptions): Promise<Speaker> {
    const configuration = JSON.stringify(gobgpConfiguration(settings));
    await runProgram("bash", [...SCRIPT, "type gobgpd gobgp setpriv"]).catch(() => {
      throw new InputError("--upstream needs gobgpd, gobgp, bash and setpriv; on Debian, install the package gobgpd");
    });
    const folder = await mkdtemp(join(tmpdir(), "weir-bgp-"));
    await writeFile(join(folder, "config.json"), configuration);
    // In a group of its own, so that Ctrl-C is Weir's to handle.
    const speaker = new Speaker(spawn("bash", [...SCRIPT, GUARD, folder], { detached: true }), folder, settings, run);
    const beats = setInterval(() => speaker.keepAlive(), 200);
    const { signal } = speaker.configured;
    await Promise.race([once(signal, "abort"), once(AbortSignal.timeout(START_MS), "abort"), speaker.ended]);
    clearInterval(beats);
    if (signal.aborted) return speaker;
    await speaker.stop();
    throw new InputError(`gobgpd did not start: ${speaker.complaint || "it said nothing"}`);
  }

  get running(): boolean {
    return this.guard.exitCode === null && this.guard.signalCode === null;
  }

  keepAlive(): void {
    this.guard.stdin.write("\n");
  }

  async change(verb: "add" | "del", rule: UpstreamRule): Promise<void> {
    const args = ["--target", `unix://${this.folder}/api`, ...gobgpArguments(verb, rule, this.settings)];
    await runProgram("gobgp", args, { timeout: COMMAND_MS });
  }

  /** Ends the sessions, and with them every rule. */
  async stop(): Promise<void> {
    this.guard.stdin.end();
    await this.ended;
    await rm(this.folder, { recursive: true, force: true });
  }

  private read(line: string): void {
    const field = (name: string): string | undefined => new RegExp(`"${name}":"((?:[^"\\\\]|\\\\.)*)"`).exec(line)?.[1];
    const [event, peer = "", reason] = [field("msg"), field("Key"), field("Reason")];
    if (field("level") !== "info") this.complaint = [event ?? line, field("Error")].filter(Boolean).join(": ");
    if (event === "Add a peer configuration") this.configured.abort();
    if (event === "Peer Up" && this.peers.add(peer)) this.run.onNotice?.(`The BGP session with ${peer} is up.`);
    if (event === "Peer Down" && this.peers.delete(peer)) {
      this.run.onNotice?.(`The BGP session with ${peer} is down (${reason}), so it holds no rule of Weir's.`);
    }
  }
}
