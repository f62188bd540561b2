import { InputError } from "../../core/errors.ts";
import { formatCount } from "../../core/format-count.ts";
import { inputName, openInput } from "../../core/input.ts";
import { ExportDecoder, isExport } from "../exports/export-decoder.ts";
import { CaptureReader } from "../packets/capture-reader.ts";
import { FrameSink } from "../packets/frame-sink.ts";
import { warnOfLoss } from "../packets/summary.ts";
import { isWanted, type SourceOptions } from "../read-options.ts";
import { RecordOutlet } from "../records/record-outlet.ts";
import type { SourceFile } from "./examine.ts";
import { describeWanted, findSources } from "./find-sources.ts";
import { Merge } from "./merge.ts";
import { type ChunkReader, OpenFile } from "./open-file.ts";

/** Where packets go, and where records and messages do. Each is asked for only if some file holds that. */
export interface Takers {
  frames(): FrameSink;
  outlet(): RecordOutlet;
}

/** Reads the records in captured exports. Templates carry over from one capture to the next. */
class CapturedExports {
  readonly frames: FrameSink;
  others = 0;

  constructor(outlet: RecordOutlet, options: SourceOptions) {
    const decoder = new ExportDecoder(outlet, options);
    this.frames = new FrameSink((packet) => (isExport(packet) ? decoder.read(packet) : this.others++));
    if (options.readAs) return;
    options.onNotice?.("Reading the flow records that the capture carries; --read-as packets judges its own packets.");
  }
}

function checkLogs(files: readonly SourceFile[], outlet: RecordOutlet, options: SourceOptions): void {
  if (outlet.entries > 0) return;
  if (!files.some(({ gives }) => isWanted(options, ...gives))) {
    throw new InputError(`${inputName(files[0].path)} holds no ${describeWanted(options)}`);
  }
  const lack = outlet.describeLack();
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
    open: async () => new OpenFile(await openInput(file.path), await readerFor(file), options),
  }));
  const total = files.reduce((sum, { size = Number.NaN }) => sum + size, 0) || undefined;
  const task = has("packets") ? "Reading packets" : "Reading records";
  await new Merge(sources, options).run(async (done) => {
    await options.afterChunk?.();
    options.onProgress?.({ task, done, total });
  });
  if (exports?.others)
    options.onNotice?.(`${formatCount(exports.others)} packets are no flow exports, and were skipped.`);
  if (has("packets")) warnOfLoss(takers.frames().summary, options);
  else checkLogs(files, takers.outlet(), options);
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
