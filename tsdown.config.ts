import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { defineConfig } from "tsdown";

const workers = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".worker.ts"))
  .map((path) => [basename(path, ".ts"), join("src", path)]);

// Bundled because Node spends more time finding many small modules than running them.
export default defineConfig({
  entry: { index: "src/index.ts", weir: "src/cli/main.ts", ...Object.fromEntries(workers) },
  fixedExtension: false,
  dts: false,
  clean: ["dist/*.js"],
});
