import { InputError } from "./errors.ts";

/** Deflate expands at most a thousandfold, so this bounds what one step can produce. */
const STEP_BYTES = 1 << 16;
/** Inflating stops for the main thread whenever its buffer fills, so the buffer holds many steps. */
const OUTPUT_BYTES = 1 << 22;

export const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

/** Compressed data that ends early or is damaged. All that came before the fault has been delivered. */
export class DamagedInputError extends InputError {
  constructor(
    name: string,
    readonly fault: string,
  ) {
    super(`${name} is cut off or damaged (${fault}); copy it again`);
  }
}

/**
 * Each step is inflated on another thread while the caller works on the one before. If `waits`, as on a pipe, the next
 * chunk may be long in coming, so nothing is kept back until then.
 */
export async function* gunzipChunks(
  compressed: AsyncIterable<Buffer>,
  name: string,
  waits: boolean,
): AsyncGenerator<Buffer, void> {
  const gunzip = (await import("node:zlib")).createGunzip({ chunkSize: OUTPUT_BYTES });
  const output: Buffer[] = [];
  gunzip.on("data", (chunk) => output.push(chunk));
  // Driven by hand, since a piped stream discards its buffered output when it meets a fault.
  const ended = new Promise<Error | undefined>((resolve) => gunzip.on("error", resolve).on("end", resolve));
  let resume = (): void => {};
  ended.then(() => resume());
  const running = (): boolean => !gunzip.destroyed && !gunzip.readableEnded;
  try {
    for await (const chunk of compressed) {
      for (let at = 0; at < chunk.length && running(); at += STEP_BYTES) {
        const ready = output.splice(0);
        const inflated = new Promise<unknown>((resolve) => {
          resume = () => resolve(undefined);
          gunzip.write(chunk.subarray(at, at + STEP_BYTES), resolve);
        });
        yield* ready;
        await inflated;
      }
      if (!running()) break;
      if (waits) yield* output.splice(0);
    }
    gunzip.end();
    const fault = await ended;
    yield* output;
    if (fault) throw new DamagedInputError(name, `gzip: ${fault.message}`);
  } finally {
    gunzip.destroy();
  }
}
