import { constants, getPriority, setPriority } from "node:os";
import { isInputError } from "../core/errors.ts";
import { inputName, STANDARD_INPUT } from "../core/input.ts";
import { inputOptions } from "../input/input-settings.ts";
import { openTraffic } from "../input/open-traffic.ts";
import { TooLargeError } from "../input/sources/open-file.ts";
import { coverageOf } from "../respond/coverage.ts";
import type { IncidentReport } from "../respond/report.ts";
import { Detection } from "../run/detection.ts";
import { type CaptureResult, LIMITS } from "./api.ts";
import { warningsOf } from "./detector-view.ts";
import { viewIncident } from "./incident-view.ts";
import type { VerdictSettings } from "./options.ts";
import { TrafficHistogram } from "./traffic-series.ts";

const MOST_NOTICES = 20;

export interface CaptureJob {
  readonly name: string;
  readonly settings: VerdictSettings;
  /** Once unpacked. */
  readonly mostBytes: number;
}

export type CaptureAnswer = { readonly result: CaptureResult } | { readonly fault: string; readonly tooLarge: boolean };

async function judge({ name, settings, mostBytes }: CaptureJob): Promise<CaptureAnswer> {
  const named = (message: string): string => message.split(inputName(STANDARD_INPUT)).join(name);
  const [reports, notices, traffic] = [[] as IncidentReport[], [] as string[], new TrafficHistogram()];
  const input = openTraffic([STANDARD_INPUT], { ...inputOptions(settings), recorded: true, mostBytes });
  const detection = new Detection(input, settings, {
    onReport: (report) => report.incident.state === "closed" && reports.length < LIMITS.rows && reports.push(report),
    onNotice: (notice) => notices.length < MOST_NOTICES && notices.push(named(notice)),
    onTraffic: (second) => traffic.add(second),
  });
  try {
    const counters = await detection.run();
    const { packets = 0, conversations = 0, incidents: incidentCount = 0 } = counters;
    const incidents = reports
      .sort((a, b) => a.incident.start - b.incident.start)
      .map((report) => viewIncident({ ...report, state: "closed" }));
    notices.push(...warningsOf(counters));
    const coverage = coverageOf(counters);
    const span = input.span && { start: input.span.start / 1000, end: input.span.end / 1000 };
    return {
      result: { span, coverage, traffic: traffic.series(), incidents, incidentCount, packets, conversations, notices },
    };
  } catch (error) {
    if (!isInputError(error)) throw error;
    return { fault: named(error.message), tooLarge: error instanceof TooLargeError };
  }
}

// A live detector on this host has first call on the processor.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
process.once("disconnect", () => process.exit());
process.once("message", async (job: CaptureJob) => process.send?.(await judge(job)));
