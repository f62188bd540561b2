import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { CaptureWriter } from "../../input/packets/formats/capture-writer.ts";
import type { Frame } from "../../input/packets/frame-sink.ts";
import type { Packet } from "../../input/packets/packet.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { IncidentReport, ReportSink } from "../report.ts";
import type { Store } from "../store/store.ts";
import { IncidentTraffic } from "./incident-traffic.ts";
import { RecentFrames } from "./recent-frames.ts";
import { saveSample } from "./samples.ts";

const MOST_SAMPLE_BYTES = 1 << 21;
/** Each packet is tried against the samples that still have room. */
const MOST_FILLING = 16;
/** That are not yet saved whole. */
const MOST_HELD = 64;

interface Sample {
  traffic: IncidentTraffic;
  readonly frames: { readonly frame: Frame; readonly time: number }[];
  bytes: number;
  saved: number;
}

/** Keeps the first packets of each incident in the store. */
export class Sampler implements ReportSink {
  private readonly recent = new RecentFrames();
  private readonly samples = new Map<string, Sample>();
  private filling: Sample[] = [];
  private readonly faults: RecurringFault;
  private missed = 0;

  constructor(
    private readonly store: Store,
    private readonly mostPackets: number,
    { onNotice }: RunOptions,
  ) {
    this.faults = new RecurringFault("keep an incident's packets", onNotice);
  }

  get counters(): Counters {
    return { sampleLosses: this.missed };
  }

  addFrame(packet: Packet, frame: Frame): void {
    this.recent.add(packet, frame);
    for (const sample of this.filling) if (sample.traffic.resembles(packet)) this.keep(sample, frame, packet.time);
  }

  write({ incident }: IncidentReport): void {
    const { id, state } = incident;
    if (state !== "open" && !this.samples.has(id)) return;
    const traffic = new IncidentTraffic(incident);
    const sample = this.samples.get(id) ?? this.begin(id, traffic);
    if (!sample) return;
    sample.traffic = traffic;
    // What comes after the latest evidence is ordinary traffic, unless more evidence follows.
    const due = sample.frames.filter(({ time }) => traffic.isDuring(time));
    if (due.length > sample.saved && this.faults.attempt(() => this.save(id, due))) sample.saved = due.length;
    const isWhole = sample.saved === sample.frames.length && !this.filling.includes(sample);
    if (state !== "closed" && !isWhole) return;
    this.missed += Number(due.length > sample.saved);
    this.samples.delete(id);
    this.stopFilling(sample);
  }

  close(): void {}

  private begin(id: string, traffic: IncidentTraffic): Sample | undefined {
    if (this.samples.size >= MOST_HELD) return void this.missed++;
    const sample: Sample = { traffic, frames: [], bytes: 0, saved: 0 };
    this.samples.set(id, sample);
    // The oldest has had the most time to fill.
    this.filling = [...this.filling.slice(1 - MOST_FILLING), sample];
    this.recent.search(
      (packet) => traffic.holdsPacket(packet),
      (frame, time) => this.keep(sample, frame, time),
    );
    return sample;
  }

  /** Gives whether there is room for more. */
  private keep(sample: Sample, frame: Frame, time: number): boolean {
    sample.frames.push({ frame: { ...frame, bytes: frame.bytes.slice() }, time });
    sample.bytes += frame.bytes.length;
    const hasRoom = sample.frames.length < this.mostPackets && sample.bytes < MOST_SAMPLE_BYTES;
    if (!hasRoom) this.stopFilling(sample);
    return hasRoom;
  }

  private stopFilling(sample: Sample): void {
    this.filling = this.filling.filter((other) => other !== sample);
  }

  private save(id: string, frames: Sample["frames"]): void {
    const writer = new CaptureWriter("pcap");
    for (const { frame, time } of frames) writer.add(frame, time);
    saveSample(this.store, id, writer.frames, writer.take());
  }
}
