import type { Allocator } from "./allocator.ts";

/** The variables that a kernel exports. Each instance, and so each thread, has its own. */
export type KernelGlobals<Name extends string> = Record<Name, { value: number }>;

export function setGlobals<Name extends string>(kernel: KernelGlobals<NoInfer<Name>>, values: Record<Name, number>) {
  for (const name in values) kernel[name].value = values[name];
}

/** An address for each named array of the given size. */
export function takeEach<Name extends string>(allocator: Allocator, bytes: Record<Name, number>): Record<Name, number> {
  const addresses = { ...bytes };
  for (const name in bytes) addresses[name] = allocator.take(bytes[name]);
  return addresses;
}
