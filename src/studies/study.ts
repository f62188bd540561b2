import type { Comparison } from "../evaluate/comparison.ts";
import type { Report } from "../evaluate/report/report.ts";
import type { ColumnSelection } from "../learn/selection/select-columns.ts";
import type { Source } from "./sources.ts";

/** `quick` only shows that a study runs, `default` cuts it to minutes, and `full` cuts nothing. */
export const STUDY_SIZES = ["quick", "default", "full"] as const;
export type StudySize = (typeof STUDY_SIZES)[number];

export const PROTOCOL_NAMES = { paper: "the paper's protocol", strict: "the strict protocol" } as const;
export type StudyProtocol = keyof typeof PROTOCOL_NAMES;

/** What a report says of one paper's experiment. */
export interface StudyOutline {
  readonly title: string;
  readonly paper: string;
  readonly sources: readonly Source[];
  /** What the two protocols are, and what had to be reconstructed. */
  readonly method: readonly string[];
}

interface Setting {
  readonly dataSet: string;
  readonly protocol: StudyProtocol;
}

export interface Verdict {
  /** Our figures, in words. */
  readonly ours: string;
  readonly held: boolean;
}

export interface StudyClaim extends Setting, Verdict {
  readonly claim: string;
  /** What the authors report, where they used this data set. */
  readonly paper?: string;
}

export interface StudyExperiment extends Setting {
  readonly title: string;
  /** The authors' figures, by the name of the entry that they belong to. */
  readonly reported: { readonly [entry: string]: string | undefined };
  readonly comparison: Comparison;
}

export interface StudyData extends Pick<Source, "name" | "wanted" | "address"> {
  readonly files: readonly string[];
  readonly rows: number;
  /** With fewer rows than this, the files are only a sample or a part of the data set. */
  readonly publishedRows: number;
  readonly officialTest: boolean;
}

export interface StudyResult {
  readonly study: string;
  readonly size: StudySize;
  readonly seed: number;
  readonly data: readonly StudyData[];
  readonly missing: readonly Pick<Source, "name" | "wanted" | "address">[];
  /** What this size left out of the whole experiment. */
  readonly cuts: readonly string[];
  readonly claims: readonly StudyClaim[];
  readonly experiments: readonly StudyExperiment[];
  readonly selections: readonly (Setting & { readonly selection: ColumnSelection })[];
  readonly report: Report;
}
