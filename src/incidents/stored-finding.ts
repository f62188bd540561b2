import { Network } from "../core/address.ts";
import type { Finding } from "./finding.ts";

/** A finding as plain data, which can be saved or sent to another machine. */
export interface StoredFinding extends Omit<Finding, "target" | "explain" | "sources"> {
  readonly target: string;
  readonly sources: Finding["sources"][number][];
  readonly reasons: string[];
}

export function storeFinding({ target, explain, sources, ...rest }: Finding): StoredFinding {
  return { ...rest, target: `${target}`, sources: [...sources], reasons: [...explain()] };
}

export function restoreFinding({ target, reasons, ...rest }: StoredFinding): Finding {
  return { ...rest, target: Network.parse(target), explain: () => reasons };
}
