/** No format starts with `least` NULs. Reading gives up after `most`, since a device such as /dev/zero never ends. */
const HOLE_BYTES = { least: 16, most: 2 ** 32 };
const NULS = Buffer.alloc(1 << 12);

/** Where the run of NULs at the start of `bytes` ends. */
export function endOfNuls(bytes: Buffer): number {
  let at = 0;
  while (NULS.equals(bytes.subarray(at, at + NULS.length))) at += NULS.length;
  while (at < bytes.length && bytes[at] === 0) at++;
  return at;
}

/** A log that is emptied under its writer, as by logrotate's `copytruncate`, starts with NULs in place of the old lines. */
export async function* withoutHole(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let [hole, begun] = [0, false];
  for await (const chunk of chunks) {
    if (begun) {
      yield chunk;
      continue;
    }
    const end = endOfNuls(chunk);
    hole += end;
    if (hole > HOLE_BYTES.most) break;
    if (end === chunk.length) continue;
    begun = true;
    const kept = hole < HOLE_BYTES.least ? NULS.subarray(0, hole) : undefined;
    yield kept?.length ? Buffer.concat([kept, chunk.subarray(end)]) : chunk.subarray(end);
  }
  if (!begun && hole > 0) yield Buffer.alloc(Math.min(hole, NULS.length));
}
