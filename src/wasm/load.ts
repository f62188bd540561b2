import { readFileSync } from "node:fs";
import { packageFile } from "../core/package-file.ts";

const compiled = new Map<string, WebAssembly.Module>();

/** The functions of `assembly/NAME.ts`. Kernels keep no static data, so the caller lays out all of `memory`. */
export function loadKernel<Functions>(name: string, memory: WebAssembly.Memory): Functions {
  const module = compiled.get(name) ?? new WebAssembly.Module(readFileSync(packageFile(`dist/${name}.wasm`)));
  compiled.set(name, module);
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Functions;
}
