import { DamagedInputError } from "../../core/gunzip.ts";
import { openInput } from "../../core/input.ts";
import { CaptureParser } from "../packets/capture-parser.ts";

const PROBE_BYTES = 4096;

/** Shows `isEnough` the time of each packet of a capture until it returns true. */
export async function scanTimes(
  path: string,
  isEnough: (time: number) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  let enough = false;
  const parser = new CaptureParser(
    (packet) => {
      enough ||= isEnough(packet.time);
    },
    { name: path },
  );
  try {
    for await (const chunk of (await openInput(path, { mayBeLog: true })).chunks(signal)) {
      for (let at = 0; at < chunk.length && !enough; at += PROBE_BYTES)
        parser.push(chunk.subarray(at, at + PROBE_BYTES));
      if (enough || parser.damaged) break;
    }
  } catch (error) {
    if (!(error instanceof DamagedInputError)) throw error;
  }
}
