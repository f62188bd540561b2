import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { explainSystemError, InputError } from "./errors.ts";
import { statInput } from "./input.ts";

/** `part2` before `part10`. Padding digits avoids loading a collator, which takes longer than a small job. */
function naturalOrder(names: string[]): string[] {
  const key = (name: string): string => name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(24, "0"));
  return names.sort((a, b) => ((key(a) === key(b) ? a < b : key(a) < key(b)) ? -1 : 1));
}

async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    throw explainSystemError(error, `read ${folder}`);
  });
  const folders = new Set(entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name));
  const files: string[][] = [];
  for (const name of naturalOrder(entries.map((entry) => entry.name).filter((name) => !name.startsWith(".")))) {
    const path = join(folder, name);
    if (folders.has(name)) files.push(await filesUnder(path));
    else if ((await statInput(path)).isFile()) files.push([path]);
  }
  return files.flat();
}

/**
 * Replaces each folder with the files under it, in natural order, leaving out hidden ones. A path that is not among
 * `inputs` came from a folder, so a reader may pass over it, with a notice, if it is of another kind.
 */
export async function expandInputs(inputs: readonly string[]): Promise<string[]> {
  if (inputs.length === 0) throw new InputError("no input given; name a file or a folder, or - for standard input");
  const paths: string[][] = [];
  for (const input of inputs) {
    const files = (await statInput(input)).isDirectory() ? await filesUnder(input) : [input];
    if (files.length === 0) throw new InputError(`the folder ${input} holds no files`);
    paths.push(files);
  }
  return paths.flat();
}
