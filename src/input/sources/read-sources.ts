import { InputError } from "../../core/errors.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { inputName, openInput } from "../../core/input.ts";
import { ExportDecoder, isExport } from "../exports/export-decoder.ts";
import { CaptureReader } from "../packets/capture-reader.ts";
import { FrameSink } from "../packets/frame-sink.ts";
import { DuplicateFilter } from "../packets/mirror/duplicates.ts";
import type { Packet } from "../packets/packet.ts";
import { warnOfLoss } from "../packets/summary.ts";
import { isWanted, type SourceOptions } from "../read-options.ts";
import { RecordOutlet } from "../records/record-outlet.ts";
import { describeLack } from "./describe-lack.ts";
import type { SourceFile } from "./examine.ts";
import { describeWanted, findSources } from "./find-sources.ts";
import { Merge } from "./merge.ts";
import { type ChunkReader, OpenFile } from "./open-file.ts";

const WHOLE_DATAGRAM = 1 << 16;

/** Where packets go, and where records and messages do. Each is asked for only if some file holds that. */
export interface Takers {
  frames(): FrameSink;
  outlet(): RecordOutlet;
}

/** Reads the records in captured exports. Templates carry over from one capture to the next. */
class CapturedExports {
  readonly frames: FrameSink;
  /** Exports that are captured on a mirror come twice too. */
  private readonly duplicates: DuplicateFilter;
  private others = 0;

  constructor(
    private readonly outlet: RecordOutlet,
    private readonly options: SourceOptions,
  ) {
    const decoder = new ExportDecoder(outlet, options);
    const take = (packet: Packet): unknown => (isExport(packet) ? decoder.read(packet) : this.others++);
    this.duplicates = new DuplicateFilter(take, WHOLE_DATAGRAM);
    this.frames = new FrameSink(options.asCaptured ? take : (packet) => this.duplicates.add(packet));
    if (options.readAs) return;
    options.onNotice?.("Reading the flow records that the capture carries; --read-as packets judges its own packets.");
  }

  finish(): void {
    const { duplicates, options } = this;
    duplicates.flush();
    const { summary } = this.frames;
    this.outlet.counts.malformedRecords += summary.incompleteFiles + (summary.skipped.truncated ?? 0);
    if (duplicates.packets > 0) options.onNotice?.(`Removed ${countOf(duplicates.packets, "duplicate datagram")}.`);
    if (this.others > 0)
      options.onNotice?.(`${formatCount(this.others)} packets are no flow exports, and were skipped.`);
  }
}

function checkLogs(files: readonly SourceFile[], outlet: RecordOutlet, options: SourceOptions): void {
  if (outlet.entries === 0 && !files.some(({ gives }) => isWanted(options, ...gives))) {
    throw new InputError(`${inputName(files[0].path)} holds no ${describeWanted(options)}`);
  }
  const lack = describeLack(files, outlet);
  if (lack) options.onNotice?.(lack);
}

/** Reads files as one stream, merged by time. */
async function readSources(files: readonly SourceFile[], takers: Takers, options: SourceOptions): Promise<void> {
  const has = (kind: SourceFile["kind"]): boolean => files.some((file) => file.kind === kind);
  const exports = has("exports") ? new CapturedExports(takers.outlet(), options) : undefined;
  const readerFor = async ({ path, kind }: SourceFile): Promise<ChunkReader> => {
    if (kind !== "log") return new CaptureReader(inputName(path), exports?.frames ?? takers.frames(), options);
    return new (await import("../logs/log-parser.ts")).LogParser(inputName(path), takers.outlet(), options);
  };
  const sources = files.map((file) => ({
    start: file.start,
    capture: file.kind !== "log" && file.size !== undefined ? file.path : undefined,
    open: async () => new OpenFile(await openInput(file.path, { mayBeLog: true }), await readerFor(file), options),
  }));
  const total = files.reduce((sum, { size = Number.NaN }) => sum + size, 0) || undefined;
  const task = has("packets") ? "Reading packets" : "Reading records";
  const afterChunk = async (done: number): Promise<void> => {
    await options.afterChunk?.();
    options.onProgress?.({ task, done, total });
  };
  await new Merge(sources, options).run(afterChunk).finally(() => exports?.finish());
  if (has("packets")) warnOfLoss(takers.frames().summary, options);
  if (has("log") || has("exports")) checkLogs(files, takers.outlet(), options);
}

const UNWANTED: Takers = { frames: () => new FrameSink(() => {}), outlet: () => new RecordOutlet(() => {}) };

/** The one way to read files, folders and pipes, whatever they hold. */
export async function readFiles(
  inputs: readonly string[],
  takers: Partial<Takers>,
  options: SourceOptions,
): Promise<void> {
  try {
    await readSources(await findSources(inputs, options), { ...UNWANTED, ...takers }, options);
  } catch (error) {
    if (!(options.abortEndsInput && options.signal?.aborted)) throw error;
  }
}
