import { lstat, readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { explainSystemError, InputError } from "./errors.ts";
import { nameFromBytes, systemPath } from "./file-name.ts";
import { statInput } from "./input.ts";

/** `part2` before `part10`. Padding digits avoids loading a collator, which takes longer than a small job. */
function naturalOrder(names: string[]): string[] {
  const key = (name: string): string => name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(24, "0"));
  return names.sort((a, b) => ((key(a) === key(b) ? a < b : key(a) < key(b)) ? -1 : 1));
}

async function filesUnder(folder: string): Promise<string[]> {
  const names = await readdir(systemPath(folder), "buffer").catch((error) => {
    throw explainSystemError(error, `read ${folder}`);
  });
  const files: string[][] = [];
  for (const name of naturalOrder(names.map(nameFromBytes).filter((name) => !name.startsWith(".")))) {
    const path = join(folder, name);
    const entry = await lstat(systemPath(path)).catch((error) => absentOrThrow(error, path));
    const target = entry?.isSymbolicLink()
      ? await stat(systemPath(path)).catch((error) => absentOrThrow(error, path))
      : entry;
    if (entry?.isDirectory()) files.push(await filesUnder(path));
    else if (target?.isFile()) files.push([path]);
  }
  return files.flat();
}

/** Rotation removes files, and leaves links that lead nowhere. */
function absentOrThrow(error: NodeJS.ErrnoException, path: string): undefined {
  if (error.code !== "ENOENT") throw explainSystemError(error, `read ${path}`);
}

/** Node replaces the odd bytes of an argument, such as one that a shell's `*` gave, so the file is looked for. */
async function spelledLike(input: string): Promise<string[]> {
  if (!basename(input).includes("\ufffd")) return [input];
  const names = await readdir(dirname(input), "buffer").catch(() => []);
  const alike = names.filter((name) => name.toString() === basename(input));
  return alike.length > 0 ? alike.map((name) => join(dirname(input), nameFromBytes(name))) : [input];
}

/**
 * Replaces each folder with the files under it, in natural order, leaving out hidden ones. A path that is not among
 * `inputs` came from a folder, so a reader may pass over it, with a notice, if it is of another kind.
 */
export async function expandInputs(inputs: readonly string[]): Promise<string[]> {
  if (inputs.length === 0) throw new InputError("no input given; name a file or a folder, or - for standard input");
  const paths: string[][] = [];
  for (const input of (await Promise.all(inputs.map(spelledLike))).flat()) {
    const files = (await statInput(input)).isDirectory() ? await filesUnder(input) : [input];
    if (files.length === 0) throw new InputError(`the folder ${input} holds no files`);
    paths.push(files);
  }
  return paths.flat();
}
