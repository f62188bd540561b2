import { englishWords, namesIn, ordinaryHosts, partsOf } from "../names.ts";
import { type MadeUpHost, RESULTS, type Story, TYPES } from "./host.ts";

const ENDINGS = ["com", "net", "org", "info", "biz", "ru", "co", "io", "de", "xyz", "top", "me"];
const ORDINARY_FAILURES = 0.03;

const ordinary = ordinaryHosts();
const words = englishWords();

function ask(host: MadeUpHost, name: string, failures: number, type = TYPES.A): void {
  host.lookUp(name, type, host.chance(failures) ? { result: RESULTS.missing } : { answers: [host.server()] });
  host.time += 0.6;
}

/** Works through the names, while its user visits `browsing` other sites for each of them. */
export function workThrough(host: MadeUpHost, names: readonly string[], failures: number, browsing: number): void {
  const [sites, prefix] = [host.pick(ordinary), host.chance(0.1) ? "www." : ""];
  for (let before = 0; before < 200 * browsing; before++) ask(host, host.pick(sites), ORDINARY_FAILURES);
  for (const name of names) {
    ask(host, prefix + name, failures);
    for (let visits = Math.floor(browsing + host.random.float()); visits > 0; visits--)
      ask(host, host.pick(sites), ORDINARY_FAILURES);
  }
}

export function runOf(host: MadeUpHost, names: readonly string[], count: number): string[] {
  const start = host.random.below(Math.max(1, names.length - count));
  return names.slice(start, start + count);
}

export function infected(namesOf: (host: MadeUpHost) => string[]): Story {
  return (host) => {
    // Where the names resolve, they share one record with the user's own, so that is kept clean for training.
    if (host.chance(0.3)) workThrough(host, namesOf(host), 0, 0);
    else workThrough(host, namesOf(host), host.pick([1, 1, 0.9]), host.pick([0, 0, 0.1, 0.3]));
  };
}

/** A generator of no known family, which joins words. */
export function joinedWords(host: MadeUpHost): string[] {
  const longest = host.pick([6, 8, 12]);
  const vocabulary = Array.from({ length: host.whole(100, 5000) }, () => host.pick(words)).filter(
    ({ length }) => length <= longest,
  );
  const endings = Array.from({ length: host.pick([1, 1, 1, 3, 12]) }, () => host.pick(ENDINGS));
  const [counts, joins] = [host.pick([[2], [2], [2, 3], [3], [3, 4, 5]]), host.pick([[""], [""], ["-"], ["", "-"]])];
  const label = (): string =>
    Array.from({ length: host.pick(counts) }, () => host.pick(vocabulary)).join(host.pick(joins));
  return Array.from({ length: 80 }, () => `${label()}.${host.pick(endings)}`);
}

/** Browsers, crawlers, mail servers and scripts, on lists of any age. */
export function notGenerated(): Story[] {
  const services = namesIn("benign-opendns-top").flatMap((name) => partsOf(name).domainWithoutSuffix ?? []);
  const sorted = ordinary.map((hosts) => hosts.map((name) => partsOf(name).domain ?? name).sort());
  const follow = (namesOf: (host: MadeUpHost) => string[]): Story => {
    return (host) => {
      const [failures, type] = [host.pick([0, 0.05, 0.3, 0.6, 1]), host.pick([TYPES.A, TYPES.A, TYPES.A, TYPES.MX])];
      for (const name of namesOf(host)) ask(host, name, failures, type);
    };
  };
  const drawn = (lists: readonly string[][]) => (host: MadeUpHost) => {
    const list = host.pick(lists);
    return Array.from({ length: 150 }, () => host.pick(list));
  };
  return [
    follow(drawn(ordinary)),
    follow(drawn(sorted)),
    follow((host) => runOf(host, host.pick(sorted), 200)),
    // The odd names of advertising and other services, under endings at which they are not popular.
    follow((host) => {
      const endings = host.pick([ENDINGS, ENDINGS.slice(0, 4)]);
      return drawn([services])(host).map((label) => `${label}.${host.pick(endings)}`);
    }),
  ];
}
