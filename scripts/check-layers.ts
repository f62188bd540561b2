import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/** A folder of `src` imports only from itself and from earlier rows. */
const LAYERS = [
  ["core"],
  ["wasm"],
  ["capture", "table"],
  ["flow", "model"],
  ["metrics", "detect", "phish"],
  ["learn", "respond"],
  ["evaluate", "fleet"],
  ["studies", "server"],
  ["index.ts", "cli"],
];
const LIBRARY_USERS = ["recipes", "generator", "bench"];
const RELATIVE_IMPORT = /(?:from|import)\s*\(?"(\.[^"]+)"/g;

const files = readdirSync(".").filter((name) => name === "src" || LIBRARY_USERS.includes(name));
const folderOf = (path: string): string => relative("src", path).split(sep)[0];
const layerOf = (path: string): number => LAYERS.findIndex((row) => row.includes(folderOf(path)));

function allowed(file: string, target: string): boolean {
  if (!file.startsWith(`src${sep}`)) return !target.startsWith(`src${sep}`);
  return folderOf(file) === folderOf(target) || (layerOf(target) >= 0 && layerOf(target) < layerOf(file));
}

const faults = files
  .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((path) => join(root, path)))
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)]
      .map((match) => join(dirname(file), match[1]))
      .filter((target) => !allowed(file, target))
      .map((target) => `${file} may not import ${target}`),
  );

console.log(faults.join("\n") || "Imports keep their direction.");
process.exitCode = faults.length > 0 ? 1 : 0;
