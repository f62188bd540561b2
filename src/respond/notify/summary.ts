import { hostname } from "node:os";
import { printable } from "../../core/printable.ts";
import { describeIncident, describeRelation } from "../describe.ts";
import { severityOf } from "../eve.ts";
import type { IncidentReport } from "../report.ts";
import { SEVERITIES } from "./settings.ts";

/** With these, a message fits every service even when each character needs an escape. */
const MOST = { title: 120, text: 500, allTexts: 2400 };

/** An incident as one message for people. The text holds no controls but line feeds, and is not escaped. */
export interface Summary {
  readonly title: string;
  readonly severity: (typeof SEVERITIES)[number];
  readonly facts: readonly { readonly label: string; readonly text: string }[];
  readonly footer: string;
}

function shortened(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function summarise(report: IncidentReport): Summary {
  const { incident, seenBy = [hostname()] } = report;
  const { when, kind, target, score, details } = describeIncident(report);
  const severity = SEVERITIES[severityOf(incident) - 1];
  const started = `${when} UTC, ${incident.state === "closed" ? "now over" : "still going on"}`;
  let room = MOST.allTexts;
  const facts = [["Started", [started]] as const, ...details].flatMap(([label, lines]) => {
    const text = shortened(lines.map(printable).join("\n").trim(), MOST.text);
    room -= text.length;
    return text && room >= 0 ? { label, text } : [];
  });
  const footer = `Incident ${incident.id}, ${severity} severity, score ${score}, seen by Weir on ${seenBy.join(", ")}`;
  return {
    title: shortened(printable(`${kind} ${describeRelation(incident)} ${target}`), MOST.title),
    severity,
    facts,
    footer: shortened(printable(footer), MOST.title * 2),
  };
}
