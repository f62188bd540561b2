import { InputError } from "../../core/errors.ts";
import { formatCount } from "../../core/format-count.ts";
import { DamagedInputError } from "../../core/gunzip.ts";
import { type Input, openInput } from "../../core/input.ts";
import { ExportDecoder, type ExportOptions, isExport } from "../exports/export-decoder.ts";
import { LogParser } from "../logs/log-parser.ts";
import { CaptureParser } from "../packets/capture-parser.ts";
import type { Packet } from "../packets/packet.ts";
import type { ReadPacketsOptions } from "../packets/read-packets.ts";
import type { FlowRecord } from "./flow-record.ts";
import { type FindRecordsOptions, findRecordFiles, notFlowLog, type RecordFile } from "./record-files.ts";
import { RecordOutlet, type RecordsSummary } from "./record-outlet.ts";

export interface ReadRecordsOptions extends ReadPacketsOptions, ExportOptions, FindRecordsOptions {}

interface FileParser {
  push(chunk: Uint8Array): void;
  /** `fault` is damage to the file's compression. */
  end(fault?: string): void;
}

function logParser({ name, path }: Input, outlet: RecordOutlet, options: ReadRecordsOptions): FileParser {
  const parser = new LogParser(name, outlet);
  return {
    push: (chunk) => parser.push(chunk),
    end(fault) {
      if (fault)
        options.onNotice?.(`${name} is cut off or damaged (${fault}); the results cover the lines before that.`);
      else parser.endLine();
      if (!parser.recognised) throw notFlowLog(path);
      parser.reportFaults(options);
    },
  };
}

function exportsParser({ name }: Input, decoder: ExportDecoder, options: ReadRecordsOptions): FileParser {
  let others = 0;
  const take = (packet: Packet): void => {
    if (isExport(packet)) decoder.read(packet);
    else others++;
  };
  const parser = new CaptureParser(take, { ...options, name });
  return {
    push: (chunk) => parser.push(chunk),
    end(fault) {
      parser.end(fault);
      if (others > 0)
        options.onNotice?.(`${name}: ${formatCount(others)} packets are no flow exports, and were skipped.`);
    },
  };
}

/** Reads files in turn into `outlet`. Templates carry over from one capture to the next. */
export async function readRecordFiles(
  files: readonly RecordFile[],
  outlet: RecordOutlet,
  options: ReadRecordsOptions,
): Promise<void> {
  const total = files.reduce((sum, { size = Number.NaN }) => sum + size, 0) || undefined;
  const decoder = new ExportDecoder(outlet, options);
  if (!options.readAs && files.some(({ kind }) => kind === "exports")) {
    options.onNotice?.("Reading the flow records that the capture carries; --read-as packets judges its own packets.");
  }
  let done = 0;
  for (const { path, kind } of files) {
    const input = await openInput(path);
    const parser = kind === "log" ? logParser(input, outlet, options) : exportsParser(input, decoder, options);
    let fault: string | undefined;
    try {
      for await (const chunk of input.chunks(options.signal)) {
        parser.push(chunk);
        await options.afterChunk?.();
        options.onProgress?.({ task: "Reading flow records", done: done + input.position, total });
      }
    } catch (error) {
      if (options.abortEndsInput && options.signal?.aborted) return;
      if (!(error instanceof DamagedInputError)) throw error;
      fault = error.fault;
    }
    parser.end(fault);
    done += input.position;
  }
  const lack = outlet.describeLackOfFlows();
  if (lack) options.onNotice?.(lack);
}

/** Calls `onRecord` with each record of flow logs or captures of exports, as written. The record is one reused object. */
export async function readRecords(
  inputs: readonly string[],
  onRecord: (record: FlowRecord) => void,
  options: ReadRecordsOptions = {},
): Promise<RecordsSummary> {
  const files = await findRecordFiles(inputs, options);
  if (!files) throw new InputError(`${inputs.join(", ")} holds no flow log and no capture of flow exports`);
  const outlet = new RecordOutlet(onRecord);
  await readRecordFiles(files, outlet, options);
  return outlet.summary;
}
