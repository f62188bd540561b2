import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/** A folder of `src` imports only from itself and from earlier rows. */
const LAYERS = [
  ["core"],
  ["wasm"],
  ["input", "table"],
  ["traffic", "model"],
  ["metrics", "incidents", "phish"],
  ["learn", "detectors"],
  ["evaluate", "respond"],
  ["run"],
  ["fleet"],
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

const imports = new Map(
  files
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((path) => join(root, path)))
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [
      file,
      [...readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)].map((match) => join(dirname(file), match[1])),
    ]),
);

/** Imports of types count too. */
function circles(): string[] {
  const [found, visited] = [[] as string[], new Set<string>()];
  const visit = (file: string, path: string[]): void => {
    if (path.includes(file)) found.push(`a circle: ${[...path.slice(path.indexOf(file)), file].join(" > ")}`);
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of imports.get(file) ?? []) visit(target, [...path, file]);
  };
  for (const file of imports.keys()) visit(file, []);
  return found;
}

const faults = [...imports]
  .flatMap(([file, targets]) =>
    targets.filter((target) => !allowed(file, target)).map((target) => `${file} may not import ${target}`),
  )
  .concat(circles());

console.log(faults.join("\n") || "Imports keep their direction, and form no circle.");
process.exitCode = faults.length > 0 ? 1 : 0;
