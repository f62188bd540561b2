import { readSync } from "node:fs";
import { InputError } from "../../core/errors.ts";
import type { Input } from "../../core/input.ts";

const MAX_HELD_BYTES = 2 ** 29;

/** A file that can be read from any place. */
export interface Source {
  readonly size: number;
  /** Fills `into`, or throws. */
  read(into: Uint8Array, position: number): void;
}

function requireFull(into: Uint8Array, read: number): void {
  if (read < into.length) throw new Error("it ends early");
}

/** Reads without waiting, since a wide table has thousands of short columns. */
export function fileSource(descriptor: number, size: number): Source {
  return { size, read: (into, position) => requireFull(into, readSync(descriptor, into, 0, into.length, position)) };
}

/** Parquet is read from its end, so a pipe or a gzipped file is first held whole. */
export async function heldSource(input: Input, signal?: AbortSignal): Promise<Source> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of input.chunks(signal)) {
    size += chunk.length;
    if (size > MAX_HELD_BYTES) {
      throw new InputError(`${input.name} is Parquet of over 512 MiB, gzipped or piped; name it as a plain file`);
    }
    parts.push(Buffer.from(chunk));
  }
  const bytes = Buffer.concat(parts.splice(0));
  return { size, read: (into, position) => requireFull(into, bytes.copy(into, 0, position)) };
}
