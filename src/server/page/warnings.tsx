import { countOf } from "../../core/format-count.ts";
import type { StoreSummary } from "../api.ts";
import { momentOf } from "./format.ts";
import { Fault } from "./parts.tsx";

const MOST_NAMED = 3;

function listed(phrases: readonly string[]): string | undefined {
  const more = phrases.length > MOST_NAMED ? [`and ${countOf(phrases.length - MOST_NAMED, "other")}`] : [];
  return [...phrases.slice(0, MOST_NAMED), ...more].join("; ") || undefined;
}

/** What makes the rest of the page less than it seems. It stands first in every view. */
export function Warnings({ summary: { detectors, firewall } }: { summary: StoreSummary }) {
  const silent = detectors.flatMap(({ name, state, updated }) =>
    state === "silent" ? `${name}, last heard ${momentOf(updated)} UTC` : [],
  );
  const restarted = detectors.flatMap(({ name, state, followsDeath }) =>
    state === "running" && followsDeath ? `${name}, last heard ${momentOf(followsDeath)} UTC` : [],
  );
  return (
    <>
      <Fault lead="Detector not responding" fault={listed(silent)} />
      <Fault lead="Detector died and was started again" fault={listed(restarted)} />
      <Fault lead="The firewall refuses changes" fault={firewall?.fault} />
    </>
  );
}
