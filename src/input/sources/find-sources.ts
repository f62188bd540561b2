import { realpath } from "node:fs/promises";
import { InputError } from "../../core/errors.ts";
import { expandInputs } from "../../core/expand-inputs.ts";
import { systemPath } from "../../core/file-name.ts";
import { inputName, rereadableSize } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { isWanted, type SourceOptions } from "../read-options.ts";
import { examine, type SourceFile, type Unreadable } from "./examine.ts";
import { scanTimes } from "./scan-times.ts";

const NAMES_IN_NOTICE = 3;
const CONTENTS = {
  flows: "flow records",
  dns: "DNS look-ups",
  tls: "TLS hellos",
  http: "HTTP requests",
  login: "logins",
};

/** Like "flow records". */
export function describeWanted({ wanted = [] }: SourceOptions): string {
  const content = wanted.findLast((type) => type !== "packets");
  return content ? CONTENTS[content] : "traffic that Weir reads";
}

/** Like "a, b, c and 4 more". */
export function listFiles(names: readonly string[]): string {
  const more = names.length - NAMES_IN_NOTICE;
  return names.slice(0, NAMES_IN_NOTICE).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function notePassedOver(what: string, files: readonly { path: string }[], { onNotice }: RunOptions): void {
  if (files.length > 0) onNotice?.(`Passed over what ${what}: ${listFiles(files.map(({ path }) => path))}.`);
}

/** Rotation often keeps a link to the newest file, whose traffic must not count twice. */
async function distinctPaths(inputs: readonly string[]): Promise<string[]> {
  const byPlace = new Map<string, string>();
  for (const path of await expandInputs(inputs)) {
    const place = (await rereadableSize(path)) === undefined ? path : await realpath(systemPath(path), "latin1");
    if (!byPlace.has(place)) byPlace.set(place, path);
  }
  return [...byPlace.values()];
}

/** Logs of a network's traffic would count its packets twice. */
function besidePackets(files: readonly SourceFile[], inputs: readonly string[]): readonly SourceFile[] {
  const capture = files.find(({ kind }) => kind === "packets");
  if (!capture) return files;
  const flowLog = files.find(
    ({ path, kind, gives }) => kind === "log" && gives.includes("flows") && inputs.includes(path),
  );
  if (flowLog) {
    throw new InputError(
      `${capture.path} holds packets and ${inputName(flowLog.path)} flow records; read them in two runs`,
    );
  }
  return files
    .filter(({ path, kind, isServerLog }) => kind !== "log" || isServerLog || inputs.includes(path))
    .map((file) => (file.kind === "exports" ? { ...file, kind: "packets" } : file));
}

/** Rotation reuses names and shells sort them as text, so only the traffic tells which file comes first. */
async function inTimeOrder(files: readonly SourceFile[], signal?: AbortSignal): Promise<SourceFile[]> {
  const timed = files.map((file) => ({ ...file }));
  for (const file of timed) {
    if (files.length === 1 || file.start !== undefined || file.kind === "log" || file.size === undefined) continue;
    const takeFirst = (time: number): boolean => {
      file.start = time;
      return true;
    };
    await scanTimes(file.path, takeFirst, signal);
  }
  return timed.sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
}

function nothingToRead(inputs: readonly string[], others: readonly Unreadable[], options: SourceOptions): InputError {
  const telling = others.find(({ path, advises }) => advises || inputs.includes(path));
  const place = inputs.map(inputName).join(", ");
  if (options.wanted?.join() === "packets") {
    return telling?.refusal ?? new InputError(`there is no pcap or pcapng capture in ${place}`);
  }
  return telling?.refusal ?? new InputError(`${place} holds no ${describeWanted(options)}`);
}

/**
 * The files to read among `inputs`, in the order of their starts. A named file that cannot be read is refused before
 * any work is done. One in a folder is passed over with a notice.
 */
export async function findSources(inputs: readonly string[], options: SourceOptions): Promise<SourceFile[]> {
  const readable: SourceFile[] = [];
  const others: Unreadable[] = [];
  for (const path of await distinctPaths(inputs)) {
    const found = await examine(path, options);
    if (!("refusal" in found)) readable.push(found);
    else if (inputs.includes(path) && !found.harmless) throw found.refusal;
    else others.push(found);
  }
  // Logs of several kinds may have been joined, so a lone one is read whatever it starts with.
  const lone = readable.length === 1 && readable[0].kind === "log";
  const files = besidePackets(
    readable.filter(({ gives }) => lone || isWanted(options, ...gives)),
    inputs,
  );
  if (files.length === 0) throw nothingToRead(inputs, others, options);
  const hasPackets = files.some(({ kind }) => kind === "packets");
  const read = new Set(files.map(({ path }) => path));
  const passedOver = [...readable, ...others].filter(({ path }) => !read.has(path));
  notePassedOver(hasPackets ? "is not a capture" : `holds no ${describeWanted(options)}`, passedOver, options);
  return inTimeOrder(files, options.signal);
}
