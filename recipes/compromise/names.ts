import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { parse } from "tldts";
import { shared } from "../../bench/support/inputs.ts";

const DICTIONARY = "/usr/share/dict/american-english";
const LINK_LISTS = ["small-web", "weekly-links", "hacker-news", "free-courses", "two-factor-directory"];

export const linesOf = (path: string): string[] =>
  gunzipSync(readFileSync(shared("data", path)))
    .toString("latin1")
    .trim()
    .split(/\r?\n/);

/** Some lists give a type before the name, and a dot after it. */
export const namesIn = (list: string): string[] =>
  linesOf(`traffic/names/${list}.txt.gz`).map((line) => line.replace(/^\w+ |\.$/g, "").toLowerCase());

export const partsOf = (name: string) => parse(name, { allowPrivateDomains: true, validateHostname: false });

/** From Debian's wamerican. */
export const englishWords = (): string[] =>
  readFileSync(DICTIONARY, "utf8")
    .split("\n")
    .filter((word) => /^[a-z]{3,12}$/.test(word));

/** Lists of real hosts, most of whose domains are not popular, and which the lexicon has not seen. */
export function ordinaryHosts(): string[][] {
  const hostOf = (line: string): string[] => /^"?https?:\/\/([a-z\d.-]+)/.exec(line)?.slice(1) ?? [];
  return [
    namesIn("benign-namebench-alexa-hosts"),
    ...LINK_LISTS.map((list) => linesOf(`urls/${list}.csv.gz`).flatMap(hostOf)),
  ];
}

/** Generated names by family, in the order in which they were made. A family that two publishers give is one. */
export function families(): Map<string, string[]> {
  const byFamily = new Map<string, string[]>();
  const add = (family: string, name: string): void => {
    if (!byFamily.has(family)) byFamily.set(family, []);
    if (name?.includes(".")) byFamily.get(family)?.push(name.trim().toLowerCase());
  };
  for (const line of linesOf("traffic/names/dga-bader.tsv.gz")) add(line.split("\t")[0], line.split("\t")[2]);
  for (const file of readdirSync(shared("data/traffic/names")).sort()) {
    const [, list, family] = /^(dga-andrewaeva-(\w+))/.exec(file) ?? [];
    if (family) for (const name of namesIn(list)) add(family === "zeus" ? "newgoz" : family, name);
  }
  return new Map([...byFamily].map(([family, names]) => [family, [...new Set(names)]]));
}

/** The name under a domain that is like its own, but on no list. */
export function unlisted(name: string): string {
  const { domainWithoutSuffix: label, publicSuffix: ending, subdomain, isIp } = partsOf(name);
  return isIp || !label ? name : [subdomain, `${label}ia`, ending].filter(Boolean).join(".");
}
