import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const packageRoot = dirname(createRequire(import.meta.url).resolve("weir-ids/package.json"));

/** The path of a file that ships with Weir, such as `models/detector.weir`. */
export function packageFile(path: string): string {
  return join(packageRoot, path);
}
