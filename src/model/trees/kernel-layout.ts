/** Keeps the first array off address 0, and each thread's arrays off the others' cache lines. */
const ALIGNMENT = 64;

/** Gives an address to each array of the given size, from `start` on. */
export function layOut<Name extends string>(bytes: Record<Name, number>, start = ALIGNMENT) {
  const addresses = { ...bytes };
  let end = start;
  for (const name in bytes) {
    addresses[name] = end;
    end += Math.ceil(bytes[name] / ALIGNMENT) * ALIGNMENT;
  }
  return { addresses, end };
}

export type KernelGlobals<Name extends string> = Record<Name, { value: number }>;

export function setGlobals<Name extends string>(kernel: KernelGlobals<NoInfer<Name>>, values: Record<Name, number>) {
  for (const name in values) kernel[name].value = values[name];
}
