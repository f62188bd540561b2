import type { Truth } from "../recordings.ts";

export interface ScenarioOptions {
  readonly truth?: Truth;
  readonly runs?: number;
  /** The range that a run's length is drawn from. */
  readonly seconds?: readonly [number, number];
  /** Further runs, of 10 to 20 minutes. */
  readonly longRuns?: number;
  /** Keeps the cores busy, so only one such run goes at a time. */
  readonly heavy?: boolean;
  readonly ipv4Only?: boolean;
  /** For a program that cannot be told a port. */
  readonly usualPorts?: boolean;
  readonly snapLength?: number;
}

/** What is fixed about a run before it starts. */
export interface Plan {
  readonly program: string;
  readonly scenario: ScenarioOptions & { readonly name: string };
  readonly seed: number;
  /** A scenario's runs take turns on a plain and a delayed path. */
  readonly delayed: boolean;
  readonly seconds: readonly [number, number];
}
