import { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { countOf } from "../../core/format-count.ts";
import { inputName, openInput } from "../../core/input.ts";
import { pacer } from "../../core/pacer.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { LineSplitter } from "../logs/line-splitter.ts";
import { type Entry, mayMeanRange, readListLine } from "./list-line.ts";

/** Lists that are made for an Internet border hold these whole, and would match all of a site's own traffic. */
const LOCAL = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16"],
  ...["224.0.0.0/4", "240.0.0.0/4", "fc00::/7", "fe80::/10", "ff00::/8"],
].map(Network.parse);
const NARROWEST_LOCAL = Math.max(...LOCAL.map(({ prefixBits }) => prefixBits));
const LONGEST_LINE = 1 << 16;
/** A title and a header are no sign of a wrong file. */
const FEW_LINES = 5;
const LINES_A_STEP = 512;

const REMARKS = {
  unread: "with no address, range or name",
  page: "with a URL's path, since one page says nothing of its site",
  rule: "with an ad-blocker rule that does not block a whole site",
  local: "with a whole private or reserved range",
};

function isLocal(entry: Entry): boolean {
  if (typeof entry === "string") return false;
  const { prefixBits, words } = entry;
  // 0.0.0.0 stands for the server in its own log, and would match every line of that.
  if (prefixBits > NARROWEST_LOCAL) return prefixBits === 128 && words[3] === 0 && `${entry}` === "0.0.0.0";
  return LOCAL.some((range) => entry.covers(range));
}

/** Calls `onEntry` with each range and name of a list, and tells of the lines that it leaves out. It never holds up a live run. */
export async function readList(path: string, onEntry: (entry: Entry) => void, run: RunOptions = {}): Promise<void> {
  const name = inputName(path);
  const skipped = new Map<keyof typeof REMARKS, { count: number; first: number }>();
  const pairs = { count: 0, first: 0 };
  let [lines, taken] = [0, 0];
  const skip = (why: keyof typeof REMARKS): void => {
    const { count = 0, first = lines } = skipped.get(why) ?? {};
    skipped.set(why, { count: count + 1, first });
  };
  const splitter = new LineSplitter((bytes, start, end) => {
    const line = bytes.toString("utf8", start, Math.min(end, start + LONGEST_LINE));
    lines++;
    if (line.includes("\0")) throw new InputError(`${name} is not UTF-8 text; unpack it, or save it as UTF-8`);
    if (taken === 0 && /^\s*<[!?a-z]/i.test(line)) throw new InputError(`${name} is a web page or XML, not a list`);
    if (end - start > LONGEST_LINE) throw new InputError(`${name}, line ${lines} is too long; put one entry on a line`);
    const entries = readListLine(line) ?? "unread";
    if (typeof entries === "string") return skip(entries);
    taken += entries.length;
    if (mayMeanRange(line) && pairs.count++ === 0) pairs.first = lines;
    for (const entry of entries) isLocal(entry) ? skip("local") : onEntry(entry);
  });
  const pause = pacer(run.signal);
  for await (const chunk of (await openInput(path)).chunks(run.signal)) {
    for (splitter.load(chunk); splitter.next(); ) if (lines % LINES_A_STEP === 0) await pause();
  }
  splitter.endLine();
  const unread = skipped.get("unread");
  if (unread && unread.count > (taken === 0 ? 0 : Math.max(FEW_LINES, taken))) {
    throw new InputError(
      `${name}, line ${unread.first} is no address, range or name; give a list with one on each line`,
    );
  }
  for (const [why, { count, first }] of skipped) {
    run.onNotice?.(`${name}: left out ${countOf(count, "line")} ${REMARKS[why]}, first at line ${first}.`);
  }
  if (pairs.count > 0) {
    const took = `took ${countOf(pairs.count, "line")} as single addresses, first at line ${pairs.first}`;
    run.onNotice?.(`${name}: ${took}; write a range as START-END.`);
  }
  if (taken === 0) run.onNotice?.(`${name} lists nothing.`);
}

/** The addresses and ranges of a list, as `addBlocks` takes them. */
export async function readRanges(path: string, run: RunOptions & { most?: number } = {}): Promise<string[]> {
  const { most = Number.POSITIVE_INFINITY } = run;
  const ranges = new Set<string>();
  let names = 0;
  const onEntry = (entry: Entry): void => {
    if (typeof entry === "string") names++;
    else if (ranges.add(`${entry}`).size > most) {
      throw new InputError(`${inputName(path)} has over ${countOf(most, "range")}; shorten it, or use it with --intel`);
    }
  };
  await readList(path, onEntry, run);
  if (names > 0)
    run.onNotice?.(`${inputName(path)}: left out ${countOf(names, "name")}; only addresses can be blocked.`);
  return [...ranges];
}
