import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { defineConfig, type UserConfig } from "tsdown";

const filesIn = (folder: string, ending: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(ending))
    .map((path) => join(folder, path));

/**
 * Node spends more time finding many small modules than running them. So each way into Weir is a bundle of its own,
 * and has in one file all that it needs at the start. Later chunks import that file, so a top-level await of one hangs.
 */
const bundle = (name: string, source: string): UserConfig => ({
  entry: { [name]: source },
  fixedExtension: false,
  dts: false,
  clean: ["dist/*.js", "dist/commands", "dist/chunks"],
  // Valibot is one large file of which little is needed, and the Parquet libraries are dozens of small ones.
  deps: { alwaysBundle: ["valibot", /^hyparquet(-writer)?($|\/)/], onlyBundle: false },
  checks: { pluginTimings: false, ineffectiveDynamicImport: false },
  outputOptions: {
    chunkFileNames: "chunks/[name]-[hash].js",
    codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
  },
});

export default defineConfig([
  {
    ...bundle("weir", "src/cli/main.ts"),
    copy: [
      { from: "node_modules/valibot/LICENSE.md", rename: "LICENSE-valibot" },
      ...["hyparquet", "hyparquet-writer"].map((name) => ({
        from: `node_modules/${name}/LICENSE`,
        rename: `LICENSE-${name}`,
      })),
    ],
  },
  bundle("index", "src/index.ts"),
  ...filesIn("src/cli/commands", ".ts").map((path) => bundle(`commands/${basename(path, ".ts")}`, path)),
  ...filesIn("src", ".worker.ts").map((path) => bundle(basename(path, ".ts"), path)),
  // The console's page.
  {
    entry: "src/server/page/main.tsx",
    outDir: "dist/page",
    platform: "browser",
    target: "es2023",
    minify: true,
    dts: false,
    checks: { pluginTimings: false },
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
