import { SECOND } from "../../core/time.ts";
import type { RecordFormat } from "../../input/records/flow-record.ts";
import type { Model } from "../../model/model.ts";
import { MeteredFlows } from "../../traffic/meter/metered-flows.ts";
import { copyRecord, FLOW_FIELDS, FlowRecords } from "../../traffic/meter/record.ts";
import type { MeteredFlow } from "../../traffic/observation.ts";
import { fullestFlow } from "../../traffic/records/record-flows.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { FlowFindings } from "./flow-findings.ts";
import { FlowScorer } from "./flow-scorer.ts";

const BATCH_FLOWS = 4096;
/** A flow is judged up to a timeout after its last packet, so an incident waits that long and a minute more. */
const quietOf = ({ profile }: FlowScorer): number => profile.flowTimeout + 60 * SECOND;

/** Runs a model trained on any flow profile: meters with that profile, and groups flagged flows into findings. */
export class FlowModelDetector implements Detector {
  readonly needs = ["flow"] as const;
  readonly flows: MeteredFlows;
  judged = 0;
  private scorer: FlowScorer;
  private readonly findings: FlowFindings;
  private readonly batch = FlowRecords.ofSize(BATCH_FLOWS);
  /** The kinds of flow record that have come. */
  private readonly formats = new Set<RecordFormat>();
  private waiting = 0;
  /** The start of the present second of traffic. */
  private now = Number.NaN;

  constructor(private readonly context: DetectorContext) {
    this.scorer = new FlowScorer(context.model);
    this.findings = new FlowFindings(quietOf(this.scorer));
    const onFormat = (format: RecordFormat): void => {
      if (!this.formats.has(format)) this.scorer.requireValues(fullestFlow(format), format);
      this.formats.add(format);
    };
    this.flows = new MeteredFlows(this.scorer.profile, (flow) => this.observe(flow), onFormat);
  }

  get evicted(): number {
    return this.findings.evicted;
  }

  observe({ records, at }: MeteredFlow): void {
    copyRecord(records, at, this.batch, this.waiting * FLOW_FIELDS);
    if (++this.waiting === BATCH_FLOWS) this.finish();
  }

  advanceTo(time: number): void {
    const second = time - (time % SECOND);
    if (second === this.now) return;
    this.now = second;
    this.finish();
  }

  useModel(model: Model): void {
    const scorer = new FlowScorer(model);
    for (const format of this.formats) scorer.requireValues(fullestFlow(format), format);
    this.flows.useProfile(scorer.profile);
    if (scorer.profile !== this.scorer.profile) this.finish();
    this.scorer = scorer;
  }

  finish(): void {
    if (this.waiting === 0) return;
    const findings = this.findings.find(this.scorer, this.batch, this.waiting, this.now);
    this.judged += this.waiting;
    this.waiting = 0;
    for (const finding of findings) this.context.report({ ...finding, quiet: quietOf(this.scorer) });
  }
}
