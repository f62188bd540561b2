import { type FSWatcher, watch } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { explainSystemError, InputError } from "../../core/errors.ts";
import { inputName, openInput, rereadableSize } from "../../core/input.ts";
import { LogParser } from "../logs/log-parser.ts";
import type { InputOptions } from "../read-options.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { describeLack } from "../sources/describe-lack.ts";
import { examine, notReadable } from "../sources/examine.ts";
import type { OpenSource } from "../sources/merge.ts";
import { Merge } from "../sources/merge.ts";

const POLL_MS = 200;
const LINE_END = Buffer.from("\n");
const CHUNK_BYTES = 1 << 18;
/** Enough to tell a file that was emptied and has since outgrown its old size. */
const TAIL_BYTES = 64;
/** A new EVE file has only other events until its first flow ends. */
const LINES_TO_JUDGE = 1000;

/** One file under the followed name. */
class GrowingFile {
  private position = 0;
  private tail = Buffer.alloc(0);
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  private watcher?: FSWatcher;
  private wake = (): void => {};

  constructor(
    private readonly handle: FileHandle,
    path: string,
  ) {
    try {
      this.watcher = watch(path, { persistent: false }, () => this.wake()).on("error", () => {});
    } catch {
      // The system is out of watches, and polling finds the same lines.
    }
  }

  written(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  close(): Promise<void> {
    this.watcher?.close();
    return this.handle.close();
  }

  /** What was written since the last call, up to a chunk; undefined if the file has been emptied meanwhile. */
  async read(): Promise<Buffer | undefined> {
    const { buffer, tail } = this;
    const { bytesRead } = await this.handle.read(buffer, 0, buffer.length, this.position - tail.length);
    const read = buffer.subarray(0, bytesRead);
    if (!tail.equals(read.subarray(0, tail.length))) return undefined;
    this.position += bytesRead - tail.length;
    this.tail = Buffer.from(read.subarray(-TAIL_BYTES));
    return read.subarray(tail.length);
  }

  /** A writer keeps to its old file until it is told to reopen, so a new one counts only once it has content. */
  async isReplacedAt(path: string): Promise<boolean> {
    const [own, named] = await Promise.all([this.handle.stat(), stat(path).catch(() => undefined)]);
    return named !== undefined && named.size > 0 && (named.ino !== own.ino || named.dev !== own.dev);
  }
}

/** A log that is read from its start, and on through its rotations. As a source to merge, it ends where it stands now. */
class FollowedLog implements OpenSource {
  readonly position = 0;
  private readonly parser: LogParser;
  private file?: GrowingFile;
  private readonly told = new Set<string>();

  constructor(
    private readonly path: string,
    private readonly isPipe: boolean,
    private readonly outlet: RecordOutlet,
    private readonly options: InputOptions,
  ) {
    this.parser = new LogParser(inputName(path), outlet, options);
  }

  get nextTime(): number {
    return this.parser.nextTime;
  }

  readUntil(time: number): boolean {
    return this.parser.readUntil(time);
  }

  async refill(): Promise<boolean> {
    if (this.isPipe || this.options.signal?.aborted) return false;
    try {
      this.file ??= new GrowingFile(await open(this.path), this.path);
      const replaced = await this.file.isReplacedAt(this.path);
      const chunk = await this.file.read();
      const rotated = !chunk || (replaced && chunk.length === 0);
      if (rotated) await this.closeFile();
      this.parser.load(rotated ? LINE_END : chunk);
      return rotated || chunk.length > 0;
    } catch (error) {
      throw explainSystemError(error, `follow ${this.path}`);
    }
  }

  async close(): Promise<void> {}

  /** Reads on until the signal aborts, or a pipe ends. */
  async follow(): Promise<void> {
    const { signal, afterChunk } = this.options;
    try {
      while (!this.isPipe && !signal?.aborted) {
        if (await this.refill()) this.parser.readUntil(Number.POSITIVE_INFINITY);
        else await this.wait();
        await afterChunk?.();
      }
      if (this.isPipe) await this.readPipe();
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      await this.closeFile();
    }
  }

  private async readPipe(): Promise<void> {
    for await (const chunk of (await openInput(this.path, { mayBeLog: true })).chunks(this.options.signal)) {
      this.parser.push(chunk);
      this.tellOfTrouble();
      await this.options.afterChunk?.();
    }
  }

  /** Until the file is written to. Not every file system tells of that, and none tells of a new file under the name. */
  private async wait(): Promise<void> {
    this.tellOfTrouble();
    await Promise.race([this.file?.written(), setTimeout(POLL_MS)]);
  }

  private async closeFile(): Promise<void> {
    await this.file?.close();
    this.file = undefined;
  }

  /** A followed log has no end at which to tell of what is wrong with it, so each trouble is told once, when first seen. */
  private tellOfTrouble(): void {
    const { parser } = this;
    const faults = parser.describeFaults();
    this.tellOnce("faults", faults && `${faults}. Later ones are only counted.`);
    if (parser.lines < LINES_TO_JUDGE) return;
    const logs = [...parser.formats].slice(0, 1).map((format) => ({ ...format, path: this.path }));
    this.tellOnce("lack", logs.length > 0 ? describeLack(logs, this.outlet) : `${notReadable(this.path).message}.`);
  }

  private tellOnce(trouble: string, notice?: string): void {
    if (!notice || this.told.has(trouble)) return;
    this.told.add(trouble);
    this.options.onNotice?.(notice);
  }
}

async function requireFollowable(path: string, options: InputOptions): Promise<void> {
  const [found, input] = [await examine(path, {}), await openInput(path, { mayBeLog: true })];
  await input.peek().finally(() => input.close());
  if ("refusal" in found && found.advises) throw found.refusal;
  if (input.gzipped || ("refusal" in found ? !found.harmless : found.kind !== "log")) {
    throw new InputError(
      `${path} cannot be followed; name a plain log of Zeek, Suricata, Argus, a web server or syslog`,
    );
  }
  if (options.interface !== undefined && "gives" in found && found.gives.includes("flows")) {
    throw new InputError("watch either an interface or flow records, not both");
  }
}

/** Reads what the logs hold already, merged by time, and gives them ready to be followed. */
export async function openFollowedLogs(paths: readonly string[], outlet: RecordOutlet, options: InputOptions) {
  const logs: FollowedLog[] = [];
  for (const path of new Set(paths)) {
    const size = await rereadableSize(path);
    if (size) await requireFollowable(path, options);
    logs.push(new FollowedLog(path, size === undefined, outlet, options));
  }
  for (const path of new Set(paths)) options.onNotice?.(`Following ${inputName(path)}.`);
  await new Merge(
    logs.map((log) => ({ open: async () => log })),
    options,
  ).run(async () => options.afterChunk?.());
  return logs;
}
