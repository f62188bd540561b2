import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import { formatCount } from "../../core/format-count.ts";
import { MESSAGE_TYPES } from "../messages/message.ts";
import { CaptureParser } from "../packets/capture-parser.ts";
import type { Packet } from "../packets/packet.ts";
import type { CaptureSummary } from "../packets/summary.ts";
import { isWanted, type ReadOptions } from "../read-options.ts";
import {
  CAPTURE_PROGRAMS,
  type CaptureDepth,
  type CaptureProgram,
  explainCaptureFailure,
  HEADERS_ONLY,
  type LiveSource,
  NO_CAPTURE_PROGRAM,
  WITH_MESSAGES,
} from "./capture-programs.ts";
import { LinkClock } from "./link-clock.ts";

const POLL_MS = 2000;
const RESTART_MS = { first: 250, longest: 10_000 };
const STOP_LIMIT_MS = 3000;
const LOSS_NOTICE_MS = 60_000;
const NOTABLE_BACKLOG_SECONDS = 2;
const KEPT_COMPLAINTS = 20;

export interface LiveCaptureOptions extends ReadOptions {
  /** Called while the link is silent with a time, in microseconds since 1970, that no later packet will precede. */
  onSilence?: (time: number) => void;
}

export interface LiveSummary extends CaptureSummary {
  /** Packets lost because they were not read in time. */
  kernelDrops: number;
  /** How far reading is behind the link. */
  backlogSeconds: number;
  restarts: number;
}

interface Child {
  program: CaptureProgram;
  process: ChildProcessByStdio<null, Readable, Readable>;
  started: boolean;
  dropped: number;
  complaints: string[];
}

async function startChild(source: LiveSource, depth: CaptureDepth): Promise<Child> {
  for (const program of CAPTURE_PROGRAMS) {
    const env = { ...process.env, LC_ALL: "C" };
    const child = spawn(program.name, program.args(source, depth), { env, stdio: ["ignore", "pipe", "pipe"] });
    // A program that is absent, or closed to this user, gives way to the next.
    const failure = await once(child, "spawn").then(() => undefined, String);
    if (!failure) return { program, process: child, started: false, dropped: 0, complaints: [] };
  }
  throw new InputError(NO_CAPTURE_PROGRAM);
}

/** Reads an interface through tcpdump or dumpcap, and starts the program again whenever it dies. */
export class LiveCapture {
  private readonly parser: CaptureParser;
  private clock?: LinkClock;
  private everStarted = false;
  private kernelDrops = 0;
  private restarts = 0;
  private lastLossNotice = { time: 0, drops: 0 };

  constructor(
    private readonly source: LiveSource,
    onPacket: (packet: Packet) => void,
    private readonly options: LiveCaptureOptions = {},
  ) {
    this.parser = new CaptureParser(onPacket, { name: `the capture on ${source.interface}`, onFrame: options.onFrame });
  }

  get summary(): LiveSummary {
    const { kernelDrops, restarts } = this;
    return { ...this.parser.summary, kernelDrops, restarts, backlogSeconds: this.clock?.backlogSeconds ?? 0 };
  }

  /** Captures until `signal` aborts, then delivers the packets in hand and resolves. */
  async run(): Promise<LiveSummary> {
    const { signal, onNotice, onSilence } = this.options;
    const clock = new LinkClock(onSilence);
    this.clock = clock;
    try {
      for (let pause = RESTART_MS.first; !signal?.aborted; pause = Math.min(2 * pause, RESTART_MS.longest)) {
        const begun = Date.now();
        const child = await startChild(
          this.source,
          isWanted(this.options, ...MESSAGE_TYPES) ? WITH_MESSAGES : HEADERS_ONLY,
        );
        await this.follow(child, clock);
        if (signal?.aborted) break;
        if (!this.everStarted) throw new InputError(explainCaptureFailure(this.source, child.complaints));
        if (Date.now() - begun > RESTART_MS.longest) pause = RESTART_MS.first;
        // Ctrl-C reaches the child too, perhaps first, so wait before calling its end a fault.
        await sleep(pause, undefined, { signal }).catch(() => {});
        if (signal?.aborted) break;
        const cause = child.complaints.at(-1) ?? child.process.signalCode ?? `status ${child.process.exitCode}`;
        onNotice?.(`${child.program.name} ended (${cause}); starting it again.`);
        this.restarts++;
      }
    } finally {
      clock.stop();
    }
    return this.summary;
  }

  private async follow(child: Child, clock: LinkClock): Promise<void> {
    const { signal, afterChunk } = this.options;
    // Without the right to signal the program, its drop counts are lost but the capture goes on.
    const closed = new Promise((resolve) => child.process.on("close", resolve).on("error", () => {}));
    const stop = (): void => {
      child.process.kill("SIGTERM");
      setTimeout(() => child.process.kill("SIGKILL"), STOP_LIMIT_MS).unref();
    };
    createInterface({ input: child.process.stderr }).on("line", (line) => this.readMessage(child, line, clock));
    const poll = setInterval(() => this.poll(child), POLL_MS);
    signal?.addEventListener("abort", stop);
    process.on("exit", stop);
    if (signal?.aborted) stop();
    try {
      for await (const chunk of child.process.stdout) {
        clock.hold();
        this.parser.push(chunk);
        await afterChunk?.();
        clock.heard(this.parser.summary.end, child.program.delayMs);
        if (this.parser.damaged) break;
      }
    } finally {
      clearInterval(poll);
      signal?.removeEventListener("abort", stop);
      process.off("exit", stop);
      // A program that closed its output is on its way out, and its last words say why.
      if (!child.process.stdout.readableEnded) stop();
      await closed;
      this.resetParser();
    }
  }

  private resetParser(): void {
    try {
      this.parser.end();
    } catch {
      // The program wrote no header; its own complaint explains that better.
    }
  }

  private readMessage(child: Child, line: string, clock: LinkClock): void {
    const { program } = child;
    if (!child.started && program.started.test(line)) {
      child.started = this.everStarted = true;
      clock.heard(undefined, program.delayMs);
      this.options.onNotice?.(`Listening on ${this.source.interface} through ${program.name}.`);
    }
    const dropped = Number(program.dropped.exec(line)?.[1] ?? child.dropped);
    this.kernelDrops += Math.max(0, dropped - child.dropped);
    child.dropped = dropped;
    if (!program.routine.test(line) && child.complaints.length < KEPT_COMPLAINTS) child.complaints.push(line.trim());
  }

  private poll(child: Child): void {
    if (child.started && child.program.reportSignal) child.process.kill(child.program.reportSignal);
    const { kernelDrops, backlogSeconds } = this.summary;
    const losing = kernelDrops > this.lastLossNotice.drops || backlogSeconds > NOTABLE_BACKLOG_SECONDS;
    if (!losing || Date.now() - this.lastLossNotice.time < LOSS_NOTICE_MS) return;
    this.lastLossNotice = { time: Date.now(), drops: kernelDrops };
    this.options.onNotice?.(
      `Reading is ${backlogSeconds.toFixed(1)} s behind and the kernel has dropped ${formatCount(kernelDrops)} ` +
        `packets${kernelDrops > 0 ? ", which could hide an attack" : ""}; a capture filter would lighten the load.`,
    );
  }
}
