import { Network } from "../core/address.ts";
import type { Counters } from "../core/counters.ts";
import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Intel } from "../detectors/listed/intel.ts";
import { loadBundledDetector } from "../detectors/windows/bundled-model.ts";
import type { TrafficInput } from "../input/open-traffic.ts";
import type { Model } from "../model/model.ts";
import { loadModel } from "../model/model-file.ts";
import { IncidentResponse } from "../respond/incident-response.ts";
import type { IncidentReport } from "../respond/report.ts";
import type { TrafficSecond } from "../traffic/traffic-totals.ts";
import { createPipeline, type Pipeline } from "./pipeline.ts";
import type { DetectSettings } from "./settings.ts";
import { checkSettings, chooseTrafficInput } from "./settings.ts";

export interface DetectionOptions extends RunOptions {
  /** Called as each incident opens, updates and closes. */
  readonly onReport?: (report: IncidentReport) => void;
  /** Called with the traffic of each second. */
  readonly onTraffic?: (second: TrafficSecond) => void;
}

const modelFor = ({ model }: DetectSettings): Promise<Model> => (model ? loadModel(model) : loadBundledDetector());

async function readIntel(paths: readonly string[], run: RunOptions): Promise<Intel> {
  return (await import("../detectors/listed/intel.ts")).Intel.read(paths, run);
}

type OnTraffic = DetectionOptions["onTraffic"];

/** Undefined if neither listens, so that nothing is summed. */
function both(first: OnTraffic, second: OnTraffic): OnTraffic {
  if (!first || !second) return first ?? second;
  return (traffic) => {
    first(traffic);
    second(traffic);
  };
}

/** One run of `weir detect`: an input feeds a detector, whose incidents get a response. */
export class Detection {
  private pipeline?: Pipeline;
  private response?: IncidentResponse;
  private reloading: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly input: TrafficInput,
    private readonly settings: DetectSettings = {},
    private readonly options: DetectionOptions = {},
  ) {
    checkSettings(settings);
  }

  /**
   * Runs until the input ends or the signal aborts, closes the open incidents, and gives the final counters. An abort
   * is the normal end of a live input; on a file it is thrown after the results so far have been reported.
   */
  async run(): Promise<Counters> {
    const { input, settings, options } = this;
    const model = await modelFor(settings);
    const intel = settings.intel?.length ? await readIntel(settings.intel, options) : undefined;
    const counters = (): Counters => ({ ...input.counters, ...this.pipeline?.counters });
    const response = await IncidentResponse.open(settings, { ...options, input, counters });
    this.response = response;
    let failed = true;
    try {
      this.pipeline = await createPipeline({
        model,
        intel,
        memory: settings.memory,
        home: settings.home?.map(Network.parse),
        proxies: settings.proxies?.map(Network.parse),
        onIncident: (incident) => response.take(incident),
        onTraffic: both(response.onTraffic, options.onTraffic),
      });
      await this.feed(this.pipeline, response);
      failed = false;
    } finally {
      this.response = undefined;
      await response.close({ failed });
    }
    const { eveLosses, storeLosses, storeTrafficLosses } = response.counters;
    if (!input.live && (eveLosses || storeLosses || storeTrafficLosses)) {
      throw new InputError(
        `${eveLosses ? settings.eve : settings.store} is incomplete; make room or end its lock, and run again`,
      );
    }
    return response.counters;
  }

  /**
   * Reopens the EVE file, then takes the allow list, proxies, model, lists and GeoIP files of `settings`. What fails
   * stays as it was.
   */
  async reload(settings: () => Promise<DetectSettings>): Promise<void> {
    // One at a time, or a long list that was read first could take the place of a newer one.
    const swapped = this.reloading.then(async () => this.swap(await settings()));
    this.reloading = swapped.catch(() => {});
    await Promise.all([(async () => this.response?.reopenLogs())(), swapped]);
  }

  private async swap(fresh: DetectSettings): Promise<void> {
    const { pipeline, response } = this;
    checkSettings(fresh);
    response?.protect(fresh);
    pipeline?.useProxies(fresh.proxies?.map(Network.parse) ?? []);
    const swaps = [
      modelFor(fresh).then((model) => pipeline?.useModel(model)),
      this.swapIntel(fresh),
      response?.openGeoip(fresh),
    ];
    await Promise.allSettled(swaps);
    await Promise.all(swaps);
  }

  private async swapIntel({ intel = [] }: DetectSettings): Promise<void> {
    if (this.settings.intel?.length) this.pipeline?.useIntel(await readIntel(intel, this.options));
    else if (intel.length > 0) throw new InputError("a run that began without lists needs a restart to take any");
  }

  private async feed(pipeline: Pipeline, response: IncidentResponse): Promise<void> {
    const { input, options } = this;
    const keeper = await response.keepHistory(pipeline.detectors.history);
    try {
      await input.feed(pipeline, {
        ...options,
        threads: options.threads ?? this.settings.threads,
        onFrame: response.onFrame,
        afterChunk: () => response.keepUp(pipeline.detectors.history.time),
      });
    } finally {
      pipeline.finish();
      keeper?.close();
      await response.settled();
    }
  }
}

/** Finds the incidents in captures, and gives each one's last report, in order of their start. */
export async function detectIncidents(
  paths: readonly string[],
  settings: DetectSettings = {},
  options: DetectionOptions = {},
): Promise<{ reports: IncidentReport[]; counters: Counters }> {
  const reports: IncidentReport[] = [];
  /** By open incident: the ranges that its records have named, since one record holds only so many. */
  const blocked = new Map<string, Set<string>>();
  const onReport = (report: IncidentReport): void => {
    const { id, state } = report.incident;
    const earlier = blocked.get(id) ?? new Set();
    for (const { address } of report.spared) earlier.delete(address);
    for (const range of report.block) earlier.add(range);
    blocked.set(id, earlier);
    if (state === "closed") {
      reports.push({ ...report, block: [...new Set([...report.block, ...earlier])] });
      blocked.delete(id);
    }
    options.onReport?.(report);
  };
  const counters = await new Detection(chooseTrafficInput(paths, settings), settings, { ...options, onReport }).run();
  return { reports: reports.sort((a, b) => a.incident.start - b.incident.start), counters };
}
