import { countOf, formatCount } from "../../core/format-count.ts";
import type { BlockEvidence } from "../../incidents/finding.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { Web, type WebHistory } from "../../traffic/history/web-history.ts";
import { LED } from "../web-finding.ts";
import type { WebScanFeatures } from "./features.ts";

/** Old links and mistakes lead to many missing pages, but not to many hidden files and administrators' tools. */
const BAR = { paths: 20, sensitive: 10 };
/** A list of common words holds few of those. Nothing else misses so often with no link to follow. */
const LONG_LIST = { paths: 150, sensitive: 3, missShare: 0.9, linkedShare: 0.1 };
/** A scanner may name a referrer too, but no broken page links to so many of them. */
const DESPITE_LINKS = 50;
const LED_SHARE = 0.25;

const percent = (share: number): string => `${Math.round(100 * Math.min(1, share))}%`;
const missing = (row: WebScanFeatures): string => `about ${countOf(row.missing_paths_1d, "different path")}`;

export function blockEvidenceOf(row: WebScanFeatures, history: WebHistory): BlockEvidence {
  // The page could end with a request that looks like the visitor's own, so the whole record counts.
  if (history.tally(history.slot, Web.led, Span.day) >= LED_SHARE * row.missing_paths_1d) return LED;
  if (history.keepsFiles) return { doubt: "it keeps files on the server, and such clients look for hidden ones" };
  if (row.says_package_manager) return { doubt: "it acts as a package manager, and packages have all sorts of names" };
  const isLongList =
    row.missing_paths_1d >= LONG_LIST.paths &&
    row.unprompted_paths_1d >= LONG_LIST.sensitive &&
    row.miss_share >= LONG_LIST.missShare &&
    row.linked_share <= LONG_LIST.linkedShare;
  const isPrying =
    (row.missing_paths_1d >= BAR.paths && row.unprompted_paths_1d >= BAR.sensitive) ||
    row.sensitive_paths_1d >= DESPITE_LINKS;
  if (!isLongList && !isPrying) return { doubt: "old links or a person's guesses could miss as much" };
  const sensitive = formatCount(Math.round(row.sensitive_paths_1d));
  return { grounds: `${missing(row)} that are not there, ${sensitive} of them sensitive` };
}

export function reasonsFor(row: WebScanFeatures, examples: readonly string[]): string[] {
  return [
    `asked for ${missing(row)} that are not there, such as ${examples.join(" and ")}`,
    row.sensitive_paths_1d >= 1 &&
      `${percent(row.sensitive_share)} of them name hidden files, backups or administrators' tools`,
    row.miss_share >= 0.5 && `${percent(row.miss_share)} of its requests miss`,
    row.linked_share <= 0.5 && `${percent(1 - row.linked_share)} of the paths came from no link`,
  ].filter((reason) => typeof reason === "string");
}
