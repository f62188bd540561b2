import { MAX_COLUMNS } from "./limits.ts";

/** Words that the CIC data sets spell in several ways. */
const WORDS = new Map(
  Object.entries({
    source: "src",
    destination: "dst",
    forward: "fwd",
    backward: "bwd",
    total: "tot",
    packet: "pkt",
    packets: "pkt",
    pkts: "pkt",
    length: "len",
    lengthof: "len",
    byts: "bytes",
    count: "cnt",
    variance: "var",
    average: "avg",
    segment: "seg",
    blk: "bulk",
    bavg: "bulkavg",
    cwe: "cwr",
  }),
);
/** Found anywhere in a name, since its spaces may have been removed. The longest wins, but "size" keeps its s. */
const WORD = new RegExp(`(${[...WORDS.keys()].sort((a, b) => b.length - a.length).join("|")})(?!ize)`, "g");

/** CIC names that also differ in word order, each with the spelling of CICFlowMeter 4. */
const REORDERED = new Map([
  ["minpktlen", "pktlenmin"],
  ["maxpktlen", "pktlenmax"],
  ["pktsizeavg", "avgpktsize"],
  ["initwinbytesfwd", "fwdinitwinbytes"],
  ["initwinbytesbwd", "bwdinitwinbytes"],
  ["actdatapktfwd", "fwdactdatapkt"],
  ["minsegsizefwd", "fwdsegsizemin"],
  ["tottcpflowtime", "totconnectionflowtime"],
  ...["fwd", "bwd"].flatMap((side): [string, string][] => [
    [`avg${side}segsize`, `${side}segsizeavg`],
    [`${side}avgbytesbulk`, `${side}bytesbulkavg`],
    [`${side}avgpktbulk`, `${side}pktbulkavg`],
    [`${side}avgbulkrate`, `${side}bulkrateavg`],
    [`init${side}winbytes`, `${side}initwinbytes`],
  ]),
]);

/** Every look-up of a column needs the keys of all of a table's names. */
const knownKeys = new Map<string, string>();

/** Equal for two spellings of one column: letter case, spacing, punctuation and the CIC variants do not count. */
export function columnKey(name: string): string {
  const known = knownKeys.get(name);
  if (known !== undefined) return known;
  const joined = name.toLowerCase().replace(/[\s_./-]+/g, "");
  const key = joined.replace(WORD, (word) => WORDS.get(word) ?? word);
  const result = REORDERED.get(key) ?? key;
  if (name.length < 100 && knownKeys.size < MAX_COLUMNS) knownKeys.set(name, result);
  return result;
}

/** Returns a function that finds a name among `names`: as spelt if possible, else by `columnKey`, else -1. */
export function nameFinder(names: readonly string[]): (name: string) => number {
  const firstIndices = (keys: readonly string[]) => new Map(keys.map((key, at) => [key, at] as const).reverse());
  const exact = firstIndices(names);
  const loose = firstIndices(names.map(columnKey));
  return (name) => exact.get(name) ?? loose.get(columnKey(name)) ?? -1;
}

/** Marks repeats as pandas does: `a`, `a.1`, `a.2`. */
export function numberRepeats(names: readonly string[]): string[] {
  const repeats = new Map<string, number>();
  return names.map((base) => {
    let name = base;
    while (repeats.has(name)) {
      repeats.set(base, (repeats.get(base) ?? 0) + 1);
      name = `${base}.${repeats.get(base)}`;
    }
    repeats.set(name, 0);
    return name;
  });
}

/** The names of a file's columns: trimmed, numbered where they are empty, and distinct. */
export function uniqueNames(header: readonly string[]): string[] {
  return numberRepeats(header.map((cell, at) => cell.trim() || `column ${at + 1}`));
}

/** Quotes names for a message, cutting a long list short. */
export function listNames(names: readonly string[], limit = 12): string {
  const shown = names.slice(0, limit).map((name) => `"${name.length > 60 ? `${name.slice(0, 60)}…` : name}"`);
  return shown.join(", ") + (names.length > limit ? ` and ${names.length - limit} more` : "");
}
