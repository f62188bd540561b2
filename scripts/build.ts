import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "tsdown";

const KERNELS = "src/wasm/assembly";
const STYLES = "src/server/page/styles";
const KERNEL_FLAGS = [
  ...["-O3", "--noAssert", "--runtime", "stub", "--use", "abort=", "--enable", "simd,threads"],
  ...["--importMemory", "--sharedMemory", "--noExportMemory", "--initialMemory", "1", "--maximumMemory", "65536"],
];

const modified = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Each file directly under the kernel folder is one WebAssembly module; sub-folders hold what they import. */
async function buildKernels(): Promise<void> {
  const sources = readdirSync(KERNELS, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
  const newest = Math.max(...sources.map((path) => modified(join(KERNELS, path))));
  for (const source of sources.filter((path) => path === basename(path))) {
    const output = join("dist", `${basename(source, ".ts")}.wasm`);
    if (modified(output) > newest) continue;
    const asc = await import("assemblyscript/asc");
    const { error } = await asc.main([join(KERNELS, source), "-o", output, ...KERNEL_FLAGS], {
      stderr: process.stderr,
    });
    if (error) throw error;
  }
}

/** The console's style sheets, joined in the order of their names. */
function buildStyles(): void {
  const sheets = readdirSync(STYLES)
    .sort()
    .map((name) => readFileSync(join(STYLES, name), "utf8"));
  writeFileSync("dist/page/style.css", sheets.join("\n"));
}

mkdirSync("dist", { recursive: true });
await buildKernels();
await build({ logLevel: "warn" });
buildStyles();
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
