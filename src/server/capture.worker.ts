import { constants, getPriority, setPriority } from "node:os";
import { isInputError } from "../core/errors.ts";
import { inputName, STANDARD_INPUT } from "../core/input.ts";
import type { IncidentReport } from "../respond/report.ts";
import { Detection } from "../run/detection.ts";
import { chooseTrafficInput } from "../run/traffic-input.ts";
import { type CaptureResult, LIMITS } from "./api.ts";
import { warningsOf } from "./detector-view.ts";
import { viewIncident } from "./incident-view.ts";
import type { VerdictSettings } from "./options.ts";
import { TrafficHistogram } from "./traffic-series.ts";

const MOST_NOTICES = 20;

export interface CaptureJob {
  readonly name: string;
  readonly settings: VerdictSettings;
}

export type CaptureAnswer = { readonly result: CaptureResult } | { readonly fault: string };

async function judge({ name, settings }: CaptureJob): Promise<CaptureAnswer> {
  const named = (message: string): string => message.split(inputName(STANDARD_INPUT)).join(name);
  const [reports, notices, traffic] = [[] as IncidentReport[], [] as string[], new TrafficHistogram()];
  // A pipe counts as live traffic, which an upload never is.
  const input = Object.create(chooseTrafficInput([STANDARD_INPUT], {}), { live: { value: false } });
  const detection = new Detection(input, settings, {
    onReport: (report) => report.incident.state === "closed" && reports.length < LIMITS.rows && reports.push(report),
    onNotice: (notice) => notices.length < MOST_NOTICES && notices.push(named(notice)),
    onTraffic: (second) => traffic.add(second),
  });
  try {
    const counters = await detection.run();
    const { packets = 0, conversations = 0, incidents: incidentCount = 0 } = counters;
    const incidents = reports.sort((a, b) => a.incident.start - b.incident.start).map((report) => viewIncident(report));
    notices.push(...warningsOf(counters));
    return { result: { traffic: traffic.series(), incidents, incidentCount, packets, conversations, notices } };
  } catch (error) {
    if (!isInputError(error)) throw error;
    return { fault: named(error.message) };
  }
}

// A live detector on this host has first call on the processor.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
process.once("disconnect", () => process.exit());
process.once("message", async (job: CaptureJob) => process.send?.(await judge(job)));
