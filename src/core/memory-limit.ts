import { readFileSync } from "node:fs";

const WITHOUT_GUARDS = "--disable-wasm-trap-handler";
/** In kilobytes. Node takes most of this to start, and aborts without an error that Weir could explain. */
const TIGHT_LIMIT = 1_400_000;

/** What `ulimit -v` allows, in kilobytes. Undefined without a limit, and outside Linux. */
export function addressSpaceLimit(): number | undefined {
  try {
    const bytes = /^Max address space +(\d+)/m.exec(readFileSync("/proc/self/limits", "latin1"))?.[1];
    return bytes === undefined ? undefined : Number(bytes) / 1024;
  } catch {
    return undefined;
  }
}

export function warnOfTightLimit(): string | undefined {
  const limit = addressSpaceLimit() ?? TIGHT_LIMIT;
  if (limit >= TIGHT_LIMIT) return undefined;
  return `ulimit -v (or systemd's LimitAS) holds the address space to ${limit} kB, so Node may abort; raise that limit.`;
}

/** The cause and the remedy of a failed allocation. */
export function explainOutOfMemory(): string {
  const limit = addressSpaceLimit();
  if (limit === undefined) return "out of memory; use fewer rows or columns, or a larger machine";
  const cause = `out of address space, which ulimit -v (or systemd's LimitAS) holds to ${limit} kB; raise that limit`;
  if ([...process.execArgv, process.env.NODE_OPTIONS].join().includes(WITHOUT_GUARDS)) return cause;
  return `${cause}, or set NODE_OPTIONS=${WITHOUT_GUARDS} so that Node does not reserve 10 GB for each model, table or log`;
}
