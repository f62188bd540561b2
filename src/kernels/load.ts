import { readFileSync } from "node:fs";
import { packageFile } from "../core/package-file.ts";

const PAGE_BYTES = 65_536;
const compiled = new Map<string, WebAssembly.Module>();

/** Memory that kernels on several threads can share. WebAssembly ends at 4 GiB. */
export function createKernelMemory(bytes: number): WebAssembly.Memory {
  const pages = Math.max(1, Math.ceil(bytes / PAGE_BYTES));
  return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
}

/** The functions of `assembly/NAME.ts`. Kernels keep no static data, so the caller lays out all of `memory`. */
export function loadKernel<Functions>(name: string, memory: WebAssembly.Memory): Functions {
  const module = compiled.get(name) ?? new WebAssembly.Module(readFileSync(packageFile(`dist/${name}.wasm`)));
  compiled.set(name, module);
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Functions;
}
