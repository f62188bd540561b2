import { constants, createReadStream, fstatSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { open, stat } from "node:fs/promises";
import { Socket } from "node:net";
import { addAbortSignal, type Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { isMainThread } from "node:worker_threads";
import { explainSystemError, InputError } from "./errors.ts";
import { systemPath } from "./file-name.ts";
import { GZIP_MAGIC, gunzipChunks } from "./gunzip.ts";
import { withoutHole } from "./hole.ts";

export const STANDARD_INPUT = "-";

/** Small enough to stay in the processor's cache between being read and being parsed. */
const CHUNK_BYTES = 1 << 18;
const CHUNKS_BETWEEN_PAUSES = 16;
const PEEK_BYTES = 512;

type Chunks = AsyncGenerator<Buffer, void>;

interface OpenOptions {
  /** Leading NULs are then skipped. In any other file they are damage, which its reader must see. */
  readonly mayBeLog?: boolean;
}

/** Chunks whose start can be looked at before they are consumed. */
class PeekableChunks {
  private head = Buffer.alloc(0);
  private failure: unknown;

  constructor(private readonly rest: Chunks) {}

  async peek(bytes: number): Promise<Buffer> {
    try {
      while (this.head.length < bytes) {
        const { done, value } = await this.rest.next();
        if (done) break;
        this.head = Buffer.concat([this.head, value]);
      }
    } catch (error) {
      if (this.head.length === 0) throw error;
      this.failure = error;
    }
    return this.head;
  }

  async *chunks(): Chunks {
    try {
      if (this.head.length > 0) yield this.head;
      if (this.failure) throw this.failure;
      yield* this.rest;
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.rest.return();
  }
}

async function* fileChunks(path: string): Chunks {
  const file = await open(systemPath(path));
  try {
    const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
    for (let count = 1; ; count++) {
      const length = readSync(file.fd, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      // Blocking reads are the fastest, but signals and other work need a turn now and then.
      if (count % CHUNKS_BETWEEN_PAUSES === 0) await setImmediate();
    }
  } finally {
    await file.close();
  }
}

/** A worker's `process.stdin` is not the process's. It is given only a pipe to read. */
function standardInput(): Readable {
  return isMainThread ? process.stdin : new Socket({ fd: 0, writable: false });
}

/** A file's read cannot be stopped while a pipe is silent, and a socket's can. Elsewhere a socket may miss the pipe's end. */
function namedStream(path: string | Buffer): Readable {
  if (process.platform !== "linux" || !statSync(path).isFIFO()) return createReadStream(path);
  return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
}

/** One opened file or pipe, gunzipped if it starts with gzip's magic bytes. Read it once, or close it. */
export class Input {
  /** For messages. */
  readonly name: string;
  /** Bytes taken from the file so far, before gunzip: compare with `size` for progress. */
  position = 0;
  gzipped = false;
  private readonly stopped = new AbortController();
  private readonly content: PeekableChunks;

  /** `size` is absent for a pipe, which cannot be read a second time. `stream` stands in for one, as from an archive. */
  constructor(
    readonly path: string,
    readonly size: number | undefined,
    private readonly options: OpenOptions & { readonly stream?: AsyncIterable<Buffer> } = {},
  ) {
    this.name = inputName(path);
    this.content = new PeekableChunks(options.mayBeLog ? withoutHole(this.decompressed()) : this.decompressed());
  }

  /** At least the first `bytes` bytes, unless the content is shorter. Call it before `chunks`, which repeats them. */
  async peek(bytes = PEEK_BYTES, signal?: AbortSignal): Promise<Buffer> {
    const stop = (): void => this.stopped.abort();
    signal?.addEventListener("abort", stop);
    try {
      return await this.content.peek(bytes);
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  /** Each chunk is valid only until the next is asked for. Aborting `signal` also ends a wait on a silent pipe. */
  async *chunks(signal?: AbortSignal): Chunks {
    const stop = (): void => this.stopped.abort();
    signal?.addEventListener("abort", stop);
    try {
      for await (const chunk of this.content.chunks()) {
        signal?.throwIfAborted();
        yield chunk;
      }
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  close(): Promise<void> {
    return this.content.close();
  }

  private async *decompressed(): Chunks {
    const stored = new PeekableChunks(this.stored());
    const head = await stored.peek(GZIP_MAGIC.length);
    this.gzipped = GZIP_MAGIC.equals(head.subarray(0, GZIP_MAGIC.length));
    yield* this.gzipped ? gunzipChunks(stored.chunks(), this.name, this.size === undefined) : stored.chunks();
  }

  private async *stored(): Chunks {
    try {
      for await (const chunk of this.size === undefined ? this.pipe() : fileChunks(this.path)) {
        this.position += chunk.length;
        yield chunk;
      }
    } catch (error) {
      throw explainSystemError(error, `read ${this.name}`);
    }
  }

  private pipe(): AsyncIterable<Buffer> {
    if (this.options.stream) return this.options.stream;
    const stream = this.path === STANDARD_INPUT ? standardInput() : namedStream(systemPath(this.path));
    return addAbortSignal(this.stopped.signal, stream);
  }
}

export function inputName(path: string): string {
  return path === STANDARD_INPUT ? "standard input" : path;
}

export async function statInput(path: string): Promise<Stats> {
  try {
    return path === STANDARD_INPUT ? fstatSync(0) : await stat(systemPath(path));
  } catch (error) {
    throw explainSystemError(error, `read ${inputName(path)}`);
  }
}

/** A file's size, or undefined for a pipe. */
export async function rereadableSize(path: string): Promise<number | undefined> {
  const stats = await statInput(path);
  if (stats.isDirectory()) throw new InputError(`${inputName(path)} is a folder; name a file`);
  return stats.isFile() && path !== STANDARD_INPUT ? stats.size : undefined;
}

/** Pipes that `peekInput` has started on, kept for the `openInput` that follows. */
const peekedPipes = new Map<string, Input>();

export async function openInput(path: string, options?: OpenOptions): Promise<Input> {
  const peeked = peekedPipes.get(path);
  peekedPipes.delete(path);
  return peeked ?? new Input(path, await rereadableSize(path), options);
}

/** The first bytes of an input, after gunzip. A later `openInput` of the same path loses nothing, even on a pipe. */
export async function peekInput(
  path: string,
  bytes?: number,
  options: OpenOptions & { readonly signal?: AbortSignal } = {},
): Promise<Buffer> {
  const input = await openInput(path, options);
  const head = await input.peek(bytes, options.signal);
  if (input.size === undefined) peekedPipes.set(path, input);
  else await input.close();
  return head;
}

/** The whole content of an input, after gunzip. It is refused as soon as it passes `mostBytes`. */
export async function readInput(path: string, mostBytes = 2 ** 31): Promise<Buffer> {
  const copies: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of (await openInput(path)).chunks()) {
    bytes += chunk.length;
    if (bytes > mostBytes) {
      throw new InputError(`${inputName(path)} is over ${mostBytes / 2 ** 20} MiB; check that it is the right file`);
    }
    copies.push(Buffer.from(chunk));
  }
  return Buffer.concat(copies);
}
