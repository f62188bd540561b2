import { unescape as percentDecoded } from "node:querystring";
import type { Lexicon } from "../lexicon/lexicon.ts";
import { type CleanUrl, cleanUrl, DEFANGED_DOT, hasScheme, MAX_URL_LENGTH, NotUrl } from "./clean-url.ts";

/** One link of a text. */
export interface Link {
  /** As written, so a defanged link stays defanged. */
  readonly text: string;
  readonly url: CleanUrl;
  /** It stands in another link's path or query, so a click does not lead to it. */
  readonly embedded?: true;
}

const SCHEME = String.raw`h(?:tt|xx)ps?(?:\[?:\]?\/\/|\[:\/\/\])`;
const SCHEME_INSIDE = new RegExp(SCHEME, "i");
/** As a log or a redirection's parameter holds a link. */
const ENCODED_SCHEME = /^https?%3a%2f%2f/i;
/** What stands between links and words. A comma or a bracket can belong to a path, so it counts only before a scheme. */
const GAP = new RegExp(String.raw`[\s<>"\`“”«»、，「」『』（）【】]|\]\(|[,;|](?=[(']?${SCHEME})|\((?=${SCHEME})`, "i");
/** Nearly every line of a list: none of these characters can part two links. */
const PLAIN = /^[\w:/.?=&%#+~@-]*$/;
const LIST_SEPARATOR = /[,;|]/;
/** A separator before any path, where no link can have one. */
const LISTED_HOSTS = /^(?:[^/]*\/\/)?[^/?#,;|]*[,;|]/;
const MAY_BE_LINK = /[./。]|dot/i;
const LEADING_MARKS = /^(?:[('‘{*_•·–—-]|\[(?![\da-f]*:)|(?!h(?:tt|xx)p)[a-z]{2,12}[:=](?!\/\/))+/i;
const TRAILING_MARKS = ".,;:!?'’*_…。";
const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };
const DOTTED_ADDRESS = /^(?:\d{1,3}\W{1,3}){3}\d{1,3}(?![\w.])/;
/** Two sentences without a space between them, or a file whose type is also a domain's ending. */
const LIKE_A_NAME = /\.(?:[A-Z][a-z]+|zip|mov|md|py|sh|rs|so)$/;
/** The last word of a path that has spaces in it. */
const END_OF_PATH = /[/=%]|\.[a-z]{2,4}$/i;

const count = (text: string, character: string): number => text.split(character).length - 1;

/** Takes off the punctuation of the sentence, and the brackets that the link did not open. */
function trimMarks(word: string): string {
  const text = word.replace(LEADING_MARKS, "");
  const spare = new Map<string, number>();
  let end = text.length;
  for (; end > 0; end--) {
    const last = text[end - 1];
    if (TRAILING_MARKS.includes(last)) continue;
    const unopened = last in OPENERS ? (spare.get(last) ?? count(text, last) - count(text, OPENERS[last])) : 0;
    if (unopened <= 0) break;
    spare.set(last, unopened - 1);
  }
  return text.slice(0, end);
}

/** Among other words, what has no scheme must be plainly an address: dates, ratios and versions parse as hosts too. */
function asLink(text: string, lexicon: Lexicon): Link | undefined {
  const decoded = ENCODED_SCHEME.test(text) ? percentDecoded(text) : text;
  const url = cleanUrl(decoded, lexicon);
  if (url instanceof NotUrl) return undefined;
  if (hasScheme(decoded)) return { text, url };
  const plain = url.isAddress
    ? DOTTED_ADDRESS.test(text)
    : url.knownEnding && (url.path !== "/" || !LIKE_A_NAME.test(text));
  return plain ? { text, url } : undefined;
}

/** A comma in a path may belong to it or start a list's next link, so both readings are judged. */
function withEmbedded(link: Link, lexicon: Lexicon): Link[] {
  const links = [link];
  for (const part of link.text.split(LIST_SEPARATOR).slice(1)) {
    const found = MAY_BE_LINK.test(part) && asLink(part, lexicon);
    if (found) links.push({ ...found, embedded: true });
  }
  return links;
}

function linksInWord(word: string, lexicon: Lexicon): Link[] {
  if (!MAY_BE_LINK.test(word)) return [];
  const text = trimMarks(word);
  const link = asLink(text, lexicon);
  const isList = LISTED_HOSTS.test(text);
  const parts = isList ? text.split(LIST_SEPARATOR).flatMap((part) => linksInWord(part, lexicon)) : [];
  if (link) return isList ? [...parts, link] : withEmbedded(link, lexicon);
  const start = text.search(SCHEME_INSIDE);
  const inside = parts.length === 0 && start > 0 && asLink(trimMarks(text.slice(start)), lexicon);
  return inside ? withEmbedded(inside, lexicon) : parts;
}

/** The links among the words of any text, each once. */
export function linksInProse(text: string, lexicon: Lexicon): Link[] {
  const words = text.replace(DEFANGED_DOT, (dot) => dot.replaceAll(" ", "")).split(GAP);
  return [...new Set(words)].flatMap((word) => (word.length > MAX_URL_LENGTH ? [] : linksInWord(word, lexicon)));
}

/** Every link of a line, which is most often one URL and nothing else; or why it holds none. */
export function findLinks(line: string, lexicon: Lexicon): Link[] | NotUrl {
  const url = cleanUrl(line, lexicon);
  if (url instanceof NotUrl) {
    const links = line.length > MAX_URL_LENGTH ? [] : linksInProse(line, lexicon);
    return links.length > 0 ? links : url;
  }
  const whole = { text: line.trim(), url };
  if (PLAIN.test(whole.text)) return [whole];
  if (!GAP.test(whole.text) && !LISTED_HOSTS.test(whole.text)) return withEmbedded(whole, lexicon);
  const links = linksInProse(line, lexicon);
  // Given the whole line, a browser may go where no word of it does: https://bank.com @evil.example
  if (!links.some((link) => link.url.host === url.host)) return [...links, whole];
  const words = whole.text.split(/\s+/);
  const embedded = links.filter((link) => link.embedded);
  const isOneUrl =
    links.length - embedded.length === 1 && (words.length === 1 || END_OF_PATH.test(words[words.length - 1]));
  return isOneUrl ? [whole, ...embedded] : links;
}
