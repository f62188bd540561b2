import { type FileHandle, open, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { explainSystemError } from "../../core/errors.ts";
import { LogParser } from "../logs/log-parser.ts";
import type { ReadPacketsOptions } from "../packets/read-packets.ts";
import { notFlowLog } from "../records/record-files.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";

const POLL_MS = 200;
const CHUNK_BYTES = 1 << 18;
/** Enough to tell a file that was emptied and has since outgrown its old size. */
const TAIL_BYTES = 64;
/** A new EVE file has only other events until its first flow ends. */
const LINES_TO_JUDGE = 1000;

interface Reader {
  push(chunk: Buffer): void;
  caughtUp(): void;
}

/** One file under the followed name. */
class GrowingFile {
  private position = 0;
  private tail = Buffer.alloc(0);
  private readonly buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  constructor(readonly handle: FileHandle) {}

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

/** A followed log has no end at which to tell of what is wrong with it, so each trouble is told once, when first seen. */
function troubleTeller(path: string, parser: LogParser, outlet: RecordOutlet, { onNotice }: ReadPacketsOptions) {
  const told = new Set<string>();
  const tell = (trouble: string, notice?: string): void => {
    if (!notice || told.has(trouble)) return;
    told.add(trouble);
    onNotice?.(notice);
  };
  return (): void => {
    const faults = parser.describeFaults();
    tell("faults", faults && `${faults}. Later ones are only counted.`);
    if (parser.lines < LINES_TO_JUDGE) return;
    if (parser.recognised) tell("no flows", outlet.describeLackOfFlows());
    else tell("no flow log", `${notFlowLog(path).message}.`);
  };
}

/** Reads until the file is emptied, or replaced and read to its end, or `signal` aborts. */
async function readUntilRotated(path: string, file: GrowingFile, reader: Reader, options: ReadPacketsOptions) {
  for (let replaced = false; !options.signal?.aborted; ) {
    const chunk = await file.read();
    if (!chunk || (replaced && chunk.length === 0)) return;
    reader.push(chunk);
    await options.afterChunk?.();
    if (chunk.length > 0) continue;
    reader.caughtUp();
    replaced = await file.isReplacedAt(path);
    if (!replaced) await setTimeout(POLL_MS);
  }
}

/** Reads a log from its start, and on through its rotations, until `signal` aborts. */
export async function followLog(path: string, outlet: RecordOutlet, options: ReadPacketsOptions): Promise<void> {
  const parser = new LogParser(path, outlet);
  const reader: Reader = {
    push: (chunk) => parser.push(chunk),
    caughtUp: troubleTeller(path, parser, outlet, options),
  };
  options.onNotice?.(`Following ${path}.`);
  try {
    while (!options.signal?.aborted) {
      const handle = await open(path);
      try {
        await readUntilRotated(path, new GrowingFile(handle), reader, options);
      } finally {
        await handle.close();
      }
      if (!options.signal?.aborted) parser.endLine();
    }
  } catch (error) {
    throw explainSystemError(error, `follow ${path}`);
  }
}
