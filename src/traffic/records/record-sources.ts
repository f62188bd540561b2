import { InputError } from "../../core/errors.ts";
import { inputName, openInput, rereadableSize } from "../../core/input.ts";
import type { ListenAddress } from "../../input/live/collector.ts";
import type { ReadRecordsOptions } from "../../input/records/read-records.ts";
import { findRecordFiles, type RecordFile } from "../../input/records/record-files.ts";
import type { RecordSinkOptions } from "./record-sink.ts";

export interface RecordOptions extends ReadRecordsOptions, RecordSinkOptions {
  /** Logs to read as they grow and rotate. */
  readonly follow?: readonly string[];
  /** Where to collect NetFlow, IPFIX and sFlow. */
  readonly listen?: readonly ListenAddress[];
}

/** Files to read to their end, or logs to follow and ports to listen on until the signal aborts. */
export type RecordSources =
  { readonly files: readonly RecordFile[] } | Required<Pick<RecordOptions, "follow" | "listen">>;

export function isWatching({ follow = [], listen = [] }: { follow?: readonly unknown[]; listen?: readonly unknown[] }) {
  return follow.length + listen.length > 0;
}

async function requireFollowable(path: string): Promise<void> {
  const size = await rereadableSize(path);
  if (size === undefined) throw new InputError(`${inputName(path)} is no file; leave out --follow to read a pipe`);
  if (size === 0) return;
  const [[file] = [], input] = [await findRecordFiles([path]), await openInput(path)];
  await input.peek().finally(() => input.close());
  if (file?.kind !== "log" || input.gzipped) {
    throw new InputError(`${path} cannot be followed; name a plain Zeek conn.log, EVE file or Argus log`);
  }
}

/** The flow records that `inputs` and `options` name, or undefined if `inputs` is for the packet reader. */
export async function findRecordSources(
  inputs: readonly string[],
  options: RecordOptions,
): Promise<RecordSources | undefined> {
  const { follow = [], listen = [] } = options;
  if (!isWatching(options)) {
    const files = await findRecordFiles(inputs, options).catch((error) => {
      // Ctrl-C on a pipe that has sent nothing yet.
      if (options.abortEndsInput && options.signal?.aborted) return [];
      throw error;
    });
    return files && { files };
  }
  if (inputs.length > 0) throw new InputError(`${inputs[0]} cannot be read beside live flow records; use two runs`);
  for (const path of follow) await requireFollowable(path);
  return { follow: [...new Set(follow)], listen };
}
