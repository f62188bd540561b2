import { pipeline, Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { InputError } from "../core/errors.ts";
import { Refusal } from "./refusal.ts";

type Chunks = AsyncIterable<Buffer>;

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

export function tooLarge(what: string, mostBytes: number): Refusal {
  return new Refusal(413, `${what} is over ${mostBytes / 2 ** 20} MiB; run weir detect on it, or raise --max-upload`);
}

async function* limited(chunks: Chunks, what: string, mostBytes: number): Chunks {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > mostBytes) throw tooLarge(what, mostBytes);
    yield chunk;
  }
}

/** Hands the chunks to `unpack` if they are gzipped. */
async function* ifGzipped(chunks: Chunks, unpack: (chunks: Chunks) => Chunks): Chunks {
  const iterator = chunks[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < GZIP_MAGIC.length) {
    const { done, value } = await iterator.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* whole(): Chunks {
    yield head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  yield* GZIP_MAGIC.equals(head.subarray(0, GZIP_MAGIC.length)) ? unpack(whole()) : whole();
}

async function* gunzipped(chunks: Chunks, name: string): Chunks {
  // A cut-off file gives what it has, and the capture reader says where it ends.
  const gunzip = createGunzip({ chunkSize: 1 << 18, finishFlush: constants.Z_SYNC_FLUSH });
  try {
    yield* pipeline(Readable.from(chunks), gunzip, () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith("Z_") ? new InputError(`${name} is damaged (gzip: ${message}); copy it again`) : error;
  }
}

/** An upload's content. It is unpacked here, where it can be counted, so no reader further on may unpack it again. */
export function uploadContent(body: Chunks, name: string, most: { sent: number; unpacked: number }): Chunks {
  const refuseSecondLayer = (): never => {
    throw new InputError(`${name} is gzipped twice; unpack it first`);
  };
  return ifGzipped(limited(body, name, most.sent), (packed) =>
    ifGzipped(limited(gunzipped(packed, name), `${name}, unpacked,`, most.unpacked), refuseSecondLayer),
  );
}
