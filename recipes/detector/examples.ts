import { type AttackKind, HOST_WINDOWS_PROFILE, type JudgedRow, type Observation, Random } from "weir-ids";
import { type Feed, runDetector } from "./incidents.ts";

export const NORMAL = "normal";

export interface Example {
  readonly label: AttackKind | typeof NORMAL;
  readonly protocol: number;
  readonly features: JudgedRow["features"];
}

/** The labelled rows of one capture, lab run or scenario. */
export interface Recording {
  readonly name: string;
  /** The publisher or the lab's program: the unit that is left out of training. Absent for generated traffic. */
  readonly origin?: string;
  readonly kind?: string;
  /** Generated traffic of which only one direction is in sight. */
  readonly oneWay?: boolean;
  readonly windows: readonly Example[];
  /** The windows of the same traffic as each of some exporters would report it. */
  readonly exported: readonly (readonly Example[])[];
  readonly guessing: Example[];
  readonly scans: readonly Example[];
}

/** What the detectors would judge in some traffic, by model. */
export interface Rows {
  readonly windows: JudgedRow[];
  readonly guessing: JudgedRow[];
  readonly scans: JudgedRow[];
}

export async function rowsOf(feed: Feed, onObservation?: (observation: Observation) => void): Promise<Rows> {
  const rows: JudgedRow[] = [];
  await runDetector(feed, { onRow: (row) => rows.push(row), onObservation });
  const of = (wanted: string): JudgedRow[] => rows.filter(({ profile }) => profile === wanted);
  return { windows: of(HOST_WINDOWS_PROFILE), guessing: of("guessing"), scans: of("scans") };
}

/** A row for which `labelOf` gives nothing teaches neither class. */
export function labelled(rows: readonly JudgedRow[], labelOf: (row: JudgedRow) => Example["label"] | false): Example[] {
  return rows.flatMap((row) => {
    const label = labelOf(row);
    return label ? [{ label, protocol: row.protocol, features: row.features }] : [];
  });
}

/** Rows of one group teach the same: windows of one view and length, or streaks and scans of about one size. */
function groupOf({ label, features }: Example): string {
  const size = Math.floor(1.5 * Math.log2(features.tries_in_a_row ?? features.targets_1d));
  return [label, features.view_code, features.window_seconds, features.is_sweep, size].join();
}

/** Keeps at most `most` of each group, so that a long recording does not outvote a short one. */
export function thin(examples: Example[], most: number): Example[] {
  const kept = new Map<string, number>();
  return new Random(examples.length).shuffle(examples).filter((example) => {
    const group = groupOf(example);
    kept.set(group, (kept.get(group) ?? 0) + 1);
    return (kept.get(group) ?? 0) <= most;
  });
}
