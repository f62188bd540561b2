import { Refusal } from "./refusal.ts";

type Chunks = AsyncIterable<Buffer>;

export const UPLOAD_ADVICE = "run weir detect on it, or raise --max-upload";

export function tooLarge(what: string, mostBytes: number): Refusal {
  return new Refusal(413, `${what} is over ${mostBytes / 2 ** 20} MiB; ${UPLOAD_ADVICE}`);
}

export async function* limitedUpload(chunks: Chunks, name: string, mostBytes: number): Chunks {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > mostBytes) throw tooLarge(name, mostBytes);
    yield chunk;
  }
}
