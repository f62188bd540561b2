import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Plan } from "./rig/plan.ts";
import type { Program, Scenario } from "./scenario.ts";

export interface PlannedRun extends Plan {
  /** `PROGRAM.SCENARIO.NUMBER`, which also names its folder. */
  readonly name: string;
  readonly scenario: Scenario;
  readonly number: number;
  readonly packages: readonly string[];
}

const RIG_PACKAGES = ["ethtool", "iproute2", "nftables", "openssl", "procps", "tcpdump", "vde-wirefilter"];
const USUAL_RUNS = 2;
const USUAL_SECONDS = [20, 90] as const;
export const LONG_SECONDS = [600, 1200] as const;

const hash = (text: string): number => createHash("sha256").update(text).digest().readUInt32BE();

function runsOf(program: string, { packages, scenarios }: Program, seed: number): PlannedRun[] {
  return scenarios.flatMap((scenario) => {
    const { runs = USUAL_RUNS, longRuns = 0, seconds = USUAL_SECONDS } = scenario;
    const family = `${program}.${scenario.name}`;
    return Array.from({ length: runs + longRuns }, (_, at) => ({
      name: `${family}.${at + 1}`,
      program,
      scenario,
      number: at + 1,
      seed: (hash(`${family}.${at + 1}`) + seed) >>> 0,
      delayed: (hash(family) + at + seed) % 2 === 0,
      seconds: at < runs ? seconds : LONG_SECONDS,
      packages: [...RIG_PACKAGES, ...packages, ...scenario.packages],
    }));
  });
}

/** The runs of one program, or of all. A program is a file in `ordinary` or `attacks`. */
export async function plannedRuns(seed: number, only?: string): Promise<PlannedRun[]> {
  const runs: PlannedRun[] = [];
  for (const folder of ["ordinary", "attacks"].map((name) => join(import.meta.dirname, name))) {
    for (const file of readdirSync(folder).sort()) {
      const program = /^(.+)\.ts$/.exec(file)?.[1];
      if (program && program === (only ?? program))
        runs.push(...runsOf(program, await import(join(folder, file)), seed));
    }
  }
  return runs;
}
