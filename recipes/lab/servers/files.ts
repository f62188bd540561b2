import { randomBytes } from "node:crypto";
import type { Dice } from "../../../generator/dice.ts";
import { put } from "../rig/sandbox.ts";

/** Fills a folder with files of 200 bytes to `largest` that do not compress, and gives their names. */
export function makeFiles(dice: Dice, folder: string, count: number, largest: number, extension = "bin"): string[] {
  const names = Array.from({ length: count }, (_, at) => `file${at}.${extension}`);
  for (const name of names) put(`${folder}/${name}`, randomBytes(dice.whole(200, largest)));
  return names;
}
