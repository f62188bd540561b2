import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { defineConfig } from "tsdown";

const workers = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".worker.ts"))
  .map((path) => [basename(path, ".ts"), join("src", path)]);

export default defineConfig([
  // Bundled because Node spends more time finding many small modules than running them.
  {
    entry: { index: "src/index.ts", weir: "src/cli/main.ts", ...Object.fromEntries(workers) },
    fixedExtension: false,
    dts: false,
    clean: ["dist/*.js"],
  },
  // The console's page.
  {
    entry: "src/server/page/main.tsx",
    outDir: "dist/page",
    platform: "browser",
    target: "es2023",
    minify: true,
    dts: false,
    // The page borrows Weir's wording of numbers; this leaves behind all else that those modules import.
    treeshake: { moduleSideEffects: false },
    deps: { onlyBundle: ["preact"], neverBundle: [/^node:/] },
    banner: "/*! Includes Preact; see LICENSE-preact. */",
    copy: [
      "src/server/page/index.html",
      "src/server/page/icon.svg",
      { from: "node_modules/preact/LICENSE", rename: "LICENSE-preact" },
    ],
  },
]);
