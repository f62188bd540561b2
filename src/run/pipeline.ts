import { Network } from "../core/address.ts";
import type { Knowledge } from "../detectors/detector.ts";
import { type DetectorClass, DetectorSet, loadDetectors } from "../detectors/detector-set.ts";
import { kindOf } from "../detectors/list.ts";
import type { Intel } from "../detectors/listed/intel.ts";
import type { RowModelOptions } from "../detectors/row-model.ts";
import { loadBundledDetector } from "../detectors/windows/bundled-model.ts";
import { Home } from "../incidents/direction.ts";
import type { Finding } from "../incidents/finding.ts";
import type { Incident } from "../incidents/incident.ts";
import { IncidentTracker } from "../incidents/tracker.ts";
import type { Packet } from "../input/packets/packet.ts";
import type { RecordSink, RecordSinkOptions } from "../input/records/record-sink.ts";
import type { TrafficSink } from "../input/traffic-sink.ts";
import type { Model } from "../model/model.ts";
import type { Observation } from "../traffic/observation.ts";
import { tableSizes } from "../traffic/table-sizes.ts";
import { Traffic, type TrafficCounters, type TrafficOptions } from "../traffic/traffic.ts";
import type { TrafficSecond } from "../traffic/traffic-totals.ts";

export interface DetectorOptions extends RowModelOptions, Knowledge {
  /** The bundled model by default. */
  model?: Model;
  /** Only what harms these networks is reported. By default, all is. */
  home?: readonly Network[];
  /** Whose forwarded-for addresses are believed. */
  proxies?: readonly Network[];
  /** The megabytes that the tables are sized for. */
  memory?: number;
  onIncident: (incident: Incident) => void;
  onTraffic?: (second: TrafficSecond) => void;
  /** Sees what the detectors take. Only messages may be kept, since the others are reused. */
  onObservation?: (observation: Observation) => void;
}

export interface DetectorCounters extends TrafficCounters {
  /** Rows that the models scored. */
  readonly judged: number;
  readonly evictedHistory: number;
  readonly displacedIncidents: number;
}

/** Traffic in, incidents out. Time comes from the traffic, so a file and a live link give one result. */
export interface TrafficDetector extends TrafficSink {
  /** Takes an observation that was made elsewhere, in place of the traffic that it was made from. */
  observe(observation: Observation): void;
  /** Swaps the model and keeps the open incidents. If the model is refused, nothing changes. */
  useModel(model: Model): void;
  /** Swaps the lists of a detector that was made with `intel`. */
  useIntel(intel: Intel): void;
  /** Judges what is still open and closes every incident. */
  finish(): void;
  readonly counters: DetectorCounters;
}

/** Joins the stages: traffic gives observations, detectors give findings, and the tracker gives incidents. */
export class Pipeline implements TrafficDetector {
  readonly detectors: DetectorSet;
  /** What it asks of its traffic. Another thread may do that work, and then sets the next two. */
  readonly trafficOptions: TrafficOptions & Required<Pick<TrafficOptions, "onTick">>;
  countedElsewhere?: TrafficCounters;
  onProxies?: (proxies: readonly Network[]) => void;
  private readonly traffic: Traffic;
  private readonly tracker: IncidentTracker;
  private readonly home: Home;

  /** `onFinding` takes the findings in place of the tracker. */
  constructor(
    classes: readonly DetectorClass[],
    model: Model,
    options: DetectorOptions,
    private readonly onFinding = (finding: Finding) => this.tracker.add(finding),
  ) {
    this.home = new Home(options.home);
    this.tracker = new IncidentTracker({ onIncident: (incident) => options.onIncident(this.home.label(incident)) });
    const sizes = tableSizes(options.memory);
    this.detectors = new DetectorSet(classes, model, { ...options, sizes, onFinding: (finding) => this.take(finding) });
    this.trafficOptions = {
      needs: this.detectors.needs,
      flows: this.detectors.detectors.find(({ flows }) => flows)?.flows,
      sizes,
      proxies: options.proxies,
      onTraffic: options.onTraffic,
      onObservation: (observation) => {
        options.onObservation?.(observation);
        this.observe(observation);
      },
      onTick: (time) => {
        this.detectors.advanceTo(time);
        this.tracker.advanceTo(time);
      },
    };
    this.traffic = new Traffic(this.trafficOptions);
  }

  get counters(): DetectorCounters {
    const traffic = this.countedElsewhere ?? this.traffic.counters;
    return { ...traffic, ...this.detectors.counters, displacedIncidents: this.tracker.displaced };
  }

  addPacket(packet: Packet): void {
    this.traffic.addPacket(packet);
  }

  openRecords(options?: RecordSinkOptions): RecordSink {
    return this.traffic.openRecords(options);
  }

  advanceTo(time: number): void {
    this.traffic.advanceTo(time);
  }

  useModel(model: Model): void {
    this.detectors.useModel(model);
  }

  useProxies(proxies: readonly Network[]): void {
    this.traffic.refiner.proxies = proxies;
    this.onProxies?.(proxies);
  }

  useIntel(intel: Intel): void {
    for (const detector of this.detectors.detectors) detector.useIntel?.(intel);
  }

  finish(): void {
    this.traffic.finish();
    this.detectors.finish();
    this.tracker.finish();
  }

  observe(observation: Observation): void {
    this.detectors.observe(observation);
    if (observation.type === "login" || observation.type === "http") this.tracker.flush(observation.time);
  }

  private take(finding: Finding): void {
    const { affectsSource, concernsBothEnds } = kindOf(finding.kind) ?? {};
    const bySource = (affectsSource || concernsBothEnds) && this.home.holds(Network.parse(finding.sources[0].address));
    if (bySource || (!affectsSource && this.home.holds(finding.target))) this.onFinding(finding);
  }
}

export async function createPipeline(options: DetectorOptions): Promise<Pipeline> {
  const model = options.model ?? (await loadBundledDetector());
  return new Pipeline(await loadDetectors(model, options), model, options);
}

/** Every detector. A model trained on flow rows takes the place of the one of host windows. */
export const createDetector: (options: DetectorOptions) => Promise<TrafficDetector> = createPipeline;
