import { formatCount } from "../core/format-count.ts";
import type { FigureName } from "../evaluate/figures.ts";
import { comparisonTable, describeSplits, omissionRemarks } from "../evaluate/report/comparison-report.ts";
import type { Report, ReportPart, ReportSection, TablePart, TextPart } from "../evaluate/report/report.ts";
import type { Source } from "./sources.ts";
import type { StudyClaim, StudyData, StudyExperiment, StudyOutline, StudyResult } from "./study.ts";

export const say = (text: string): TextPart => ({ type: "text", text });
const warn = (text: string): TextPart => ({ type: "caution", text });

export function describeMissing({ name, wanted, address }: Pick<Source, "name" | "wanted" | "address">): string {
  return `${name} is missing: get ${wanted} from ${address}`;
}

/** How the rows were split, and our figures with the paper's beside them. */
export function experimentParts({ comparison, reported }: StudyExperiment, figures: readonly FigureName[]) {
  const parts: ReportPart[] = [say(`${describeSplits(comparison)}.`), ...omissionRemarks(comparison)];
  const { head, rows } = comparisonTable(comparison, figures);
  const quoted = comparison.entries.map(({ candidate }) => reported[candidate] ?? "");
  const table: TablePart = quoted.some(Boolean)
    ? { type: "table", head: [...head, "Paper"], rows: rows.map((row, at) => [...row, quoted[at] ?? ""]) }
    : { type: "table", head, rows };
  return [...parts, table];
}

function dataPart({ name, rows, publishedRows, wanted, address }: StudyData): TextPart {
  const count = `${name}: ${formatCount(rows)} rows`;
  if (rows >= publishedRows) return say(`${count}.`);
  const remedy = `For all of it, get ${wanted} from ${address}`;
  return warn(
    `${count} of the published ${formatCount(publishedRows)}. Its figures are for that sample only. ${remedy}`,
  );
}

function claimsTable(claims: readonly StudyClaim[]): TablePart {
  return {
    type: "table",
    head: ["Claim", "Data", "Protocol", "Held", "Ours", "Paper"],
    rows: claims.map(({ claim, dataSet, protocol, held, ours, paper = "" }) => [
      claim,
      dataSet,
      protocol,
      held ? "yes" : "no",
      ours,
      paper,
    ]),
  };
}

export function studyReport(
  { title, paper, method }: StudyOutline,
  { size, data, missing, cuts, claims }: Omit<StudyResult, "report">,
  findings: readonly ReportSection[],
): Report {
  const trial =
    size === "quick" ? [warn("A quick run shows only that the study works. Do not quote its figures.")] : [];
  const reading = say(
    "Cells are the mean and standard deviation over seeds and folds. To beat another, a learner needs the higher mean and must be ahead in most splits.",
  );
  return {
    title,
    subtitle: paper,
    sections: [
      { parts: [...trial, ...data.map(dataPart), ...missing.map((source) => warn(describeMissing(source)))] },
      { heading: "Claims", parts: [claimsTable(claims)] },
      ...findings,
      { heading: "Method", parts: [...method.map(say), reading] },
      { heading: "Cut from this run; --full cuts nothing", parts: cuts.map(say) },
    ],
  };
}
