import { countOf, formatCount } from "../../core/format-count.ts";
import type { BlockEvidence } from "../../incidents/finding.ts";
import type { Payload } from "../../input/messages/request-digest.ts";
import { isSuccess } from "../../traffic/history/web-history.ts";
import { weightsOf } from "./features.ts";
import { SIGNATURES, type Signature, TECHNIQUES, type Technique } from "./signatures.ts";

/** Six different attacks, or three in ten requests, less what fades meanwhile. One value sent often may be a mistake of the model's. */
const BAR = { different: 5.5, fewer: 2.5, requests: 9.5 };
/** One that uses the site as people do must send more different ones in ten minutes than a person types. */
const USER_BAR = 24;
/** Longer values, and those of several lines, may be documents or programs that the site is there to take. */
const DOCUMENT = { length: 600, lines: 4 };
const MOST_SIGNATURES_NAMED = 3;

export const TECHNIQUE_NAMES = Object.keys(TECHNIQUES) as Technique[];

/** What one client has sent to one server. Counts fade over a day. */
export interface AttackRecord {
  readonly attacks: number;
  readonly served: number;
  /** Different attacks that could be grounds, within a day and within ten minutes. */
  readonly different: number;
  readonly differentLately: number;
  readonly techniques: readonly Technique[];
  /** It has logged in or followed the site's links, or says that it is a crawler. */
  readonly isUser: boolean;
}

const signaturesOf = ({ features }: Payload): Signature[] => SIGNATURES.filter(({ name }) => features[name] > 0);

export function techniqueOf(payload: Payload): Technique {
  return [...weightsOf(signaturesOf(payload))].sort(([, a], [, b]) => b - a)[0]?.[0] ?? "code";
}

/** Whether no honest use of a site, such as a database's console or an editor, would send it. */
export function couldBeGrounds({ features, pattern }: Payload): boolean {
  return (
    pattern !== 0 && !features.is_statement && features.length <= DOCUMENT.length && features.lines <= DOCUMENT.lines
  );
}

export function blockEvidenceOf({ attacks, different, differentLately, isUser }: AttackRecord): BlockEvidence {
  if (different < (attacks < BAR.requests ? BAR.different : BAR.fewer))
    return { doubt: "it has sent too few different attacks that no honest client would send" };
  if (isUser && differentLately < USER_BAR)
    return { doubt: "it seems to use the site, and a person or a crawler could send as much" };
  return { grounds: `about ${countOf(different, "different attack")}` };
}

function outcomeOf(status: number): string {
  if (status === 0) return "no answer was seen";
  if (status === 404) return "the server has no such page (404)";
  if (isSuccess(status)) return `the server answered with success (${status})`;
  return `the server ${status >= 500 ? "failed" : status >= 400 ? "refused it" : "redirected it"} (${status})`;
}

export function reasonsFor(payload: Payload, status: number, record: AttackRecord): string[] {
  const technique = techniqueOf(payload);
  const signatures = signaturesOf(payload).filter((signature) => signature.technique === technique);
  const named = signatures.sort((a, b) => b.weight - a.weight).slice(0, MOST_SIGNATURES_NAMED);
  const others = record.techniques.filter((other) => other !== technique).map((other) => TECHNIQUES[other]);
  const served = Math.round(record.served);
  return [
    `${TECHNIQUES[technique]} in ${payload.place}${payload.excerpt === "" ? "" : `: ${payload.excerpt}`}`,
    named.length > 0 && `it holds ${named.map(({ words }) => words).join("; ")}`,
    outcomeOf(status),
    record.attacks >= 1.5 &&
      `of about ${countOf(record.attacks, "such request")}, the server answered ${served === 0 ? "none" : formatCount(served)} with success`,
    others.length > 0 && `the source also tried ${others.join(", ")}`,
  ].filter((reason) => typeof reason === "string");
}
