/** A command and its arguments, for `spawn`, that run Node under the shell's `ulimit` flags and values. */
export function cappedNode(caps, args) {
  const limits = Object.entries(caps).map(([flag, value]) => `ulimit -${flag} ${value}`);
  return ["sh", ["-c", [...limits, 'exec "$@"'].join(" && "), "sh", process.execPath, ...args]];
}

/** No core file, and a cap on data. One on address space would not do, since WebAssembly reserves gigabytes of it. */
export const ONE_GIB = { c: 0, d: 2 ** 20 };
