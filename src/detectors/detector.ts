import type { Finding } from "../incidents/finding.ts";
import type { Kind } from "../incidents/kind.ts";
import type { Model } from "../model/model.ts";
import type { History } from "../traffic/history/history.ts";
import type { Observation, ObservationType } from "../traffic/observation.ts";
import type { FlowStage } from "../traffic/traffic.ts";
import type { WindowSummary } from "../traffic/windows/window-summary.ts";
import type { Intel } from "./listed/intel.ts";
import type { RowModelOptions } from "./row-model.ts";

/** What a run knows beyond its model. */
export interface Knowledge {
  /** The user's lists. */
  readonly intel?: Intel;
}

export interface DetectorContext extends RowModelOptions, Knowledge {
  /** The run's model of traffic: the bundled one of host windows, or the user's. */
  readonly model: Model;
  /** It already holds the observation in hand. */
  readonly history: History;
  /** `window` is the one that showed it, if a window did. */
  readonly report: (finding: Finding, window?: WindowSummary) => void;
}

/** Observations in, findings out. */
export interface Detector {
  readonly needs: readonly ObservationType[];
  /** Only with the types that it needs. */
  observe(observation: Observation): void;
  /** Called at each tick of the traffic's clock. */
  advanceTo?(time: number): void;
  /** Judges what it still holds. */
  finish?(): void;
  /** For a fleet's checkpoints: what it remembers beside the history, as JSON. */
  store?(): unknown;
  restore?(state: unknown): void;
  /** Throws, and changes nothing, if the model is unfit. */
  useModel?(model: Model): void;
  useIntel?(intel: Intel): void;
  /** The meter whose flows it needs. */
  readonly flows?: FlowStage;
  /** How many rows its model has scored. */
  readonly judged: number;
  /** What its full tables have forgotten. */
  readonly evicted?: number;
}

/** A detector's entry in the list. It is small, since the code that judges is loaded only for a run. */
export interface DetectorDefinition {
  readonly name: string;
  readonly kinds: Readonly<Record<string, Kind>>;
  /** By default, it runs beside any model of host windows. A model of flows runs alone. */
  runsWith?(model: Model, knowledge: Knowledge): boolean;
  load(): Promise<new (context: DetectorContext) => Detector>;
}
