import { useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import { LABELS, labelOf } from "../../phish/verdict.ts";
import { csvCell } from "../../table/write/text-formats.ts";
import { LIMITS, type LineVerdict } from "../api.ts";
import { saveAs } from "./client.ts";
import { Badge, Card, CopyButton, More, Reasons } from "./parts.tsx";

const BADGES = {
  phishing: ["Phishing", "danger"],
  review: ["Review", "warning"],
  invalid: ["Invalid", "plain"],
  "not flagged": ["Not flagged", "plain"],
} as const;
const FIRST_ROWS = 100;

/** Every verdict, in the order of the lines. */
function asCsv(verdicts: readonly LineVerdict[]): string {
  const rows = verdicts.map((verdict) => {
    const { line, score, url, link, reasons } = verdict;
    return [line, labelOf(verdict), score, url, link, reasons.join(" | ")].map((cell) => csvCell(`${cell ?? ""}`));
  });
  return `${["line,verdict,score,text,link,reasons", ...rows].join("\n")}\n`;
}

function download(csv: string): void {
  // Without the byte-order mark, Excel misreads the very letters that a look-alike is made of.
  saveAs(new Blob(["\ufeff", csv], { type: "text/csv" }), "weir-urls.csv");
}

/** Phishing first, so that none hides at the end of a long list. */
export function UrlVerdicts({ verdicts, skipped }: { verdicts: readonly LineVerdict[]; skipped: number }) {
  const [limit, setLimit] = useState(FIRST_ROWS);
  const groups = LABELS.map((label) => verdicts.filter((verdict) => labelOf(verdict) === label));
  const counts = LABELS.flatMap((label, at) =>
    groups[at][0] ? `${formatCount(groups[at].length)} ${label === "review" ? "to review" : label}` : [],
  );
  if (skipped > 0) counts.push(`${formatCount(skipped)} blank or comment ${skipped === 1 ? "line" : "lines"} skipped`);
  const shown = groups.flat().slice(0, limit);
  const tools = (
    <>
      <CopyButton label="all as CSV" text={() => asCsv(verdicts)} />
      <button type="button" onClick={() => download(asCsv(verdicts))}>
        Download CSV
      </button>
    </>
  );
  return (
    <Card title="Verdicts" note={counts.join(" · ")} tools={tools}>
      <ul class="verdicts">
        {shown.map((verdict) => {
          const { line, url, link, score, reasons } = verdict;
          const [label, tone] = BADGES[labelOf(verdict)];
          return (
            <li key={line}>
              <Badge tone={tone}>{label}</Badge>
              <code>{url}</code>
              <span class="score">
                Line {line}
                {score !== null && ` · Score ${score.toFixed(2)}`}
              </span>
              <Reasons reasons={link === undefined ? reasons : [`the link judged is ${link}`, ...reasons]} />
            </li>
          );
        })}
      </ul>
      <More shown={shown.length} count={verdicts.length} most={LIMITS.urls} onLimit={setLimit} />
    </Card>
  );
}
