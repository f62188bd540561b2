import { InputError } from "./errors.ts";
import { openInput } from "./input.ts";

/** The whole of a small UTF-8 file or pipe. Past `megabytes`, counted after gunzip, it is refused with `remedy`. */
export async function readText(path: string, megabytes: number, remedy: string, signal?: AbortSignal): Promise<string> {
  const input = await openInput(path);
  const copies: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of input.chunks(signal)) {
    bytes += chunk.length;
    if (bytes > megabytes * 2 ** 20) throw new InputError(`${input.name} is over ${megabytes} MB; ${remedy}`);
    copies.push(Buffer.from(chunk));
  }
  return new TextDecoder().decode(Buffer.concat(copies));
}
