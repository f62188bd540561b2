import PostalMime from "postal-mime";
import { InputError } from "../../core/errors.ts";
import { inputName, openInput } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { currentLexicon } from "../lexicon/current.ts";
import { type Attributes, refreshTarget, scanHtml } from "../page/scan-html.ts";
import { linksInProse } from "../url/find-links.ts";
import type { MailLink } from "./entry.ts";
import { MAX_MESSAGE_BYTES, messages } from "./mailbox.ts";

type Found = Pick<MailLink, "url" | "shown">;

const MOST_FORWARDS = 10;
const BATCH_LINKS = 1024;
const SHOWN_CHARACTERS = 300;
const NO_SITE = /^(?:mailto|tel|sms|cid):/i;
const UNSEEN_TAGS = new Set(["style", "script", "title"]);
/** These do not part the words around them, so a name can be split among them. */
const INLINE_TAGS = new Set(["b", "i", "u", "em", "strong", "span", "font", "small", "wbr"]);
const PAGE_NAME = /\.(?:s?html?|svg)$/i;

function targetOf(tag: string, attributes: Attributes): string | undefined {
  if (tag === "a" || tag === "area") return attributes.get("href") ?? attributes.get("xlink:href");
  if (tag === "iframe") return attributes.get("src");
  return tag === "form" ? attributes.get("action") : (attributes.get("formaction") ?? refreshTarget(tag, attributes));
}

const textLinks = (text: string): Found[] => linksInProse(text, currentLexicon()).map((link) => ({ url: link.text }));

/** Where a click or a form leads, and the addresses that stand in the text. Images and styles are not links. */
function htmlLinks(html: string): Found[] {
  const links: { url: string; shown?: string }[] = [];
  const prose: string[] = [];
  let anchor: { url: string; shown: string } | undefined;
  let [inside, base] = ["", undefined as string | undefined];
  const write = (text: string): void => {
    if (!anchor) prose.push(text);
    else if (anchor.shown.length < SHOWN_CHARACTERS) anchor.shown = (anchor.shown + text).replace(/\s+/g, " ");
  };
  const pass = (tag: string): void => {
    if (tag === "a") anchor = undefined;
    if (!INLINE_TAGS.has(tag)) write(" ");
  };
  scanHtml(html, {
    open(tag, attributes) {
      pass(tag);
      inside = tag;
      if (tag === "base") base ??= attributes.get("href");
      const target = targetOf(tag, attributes);
      if (!target || target.startsWith("#") || NO_SITE.test(target)) return;
      // Parsing drops the line breaks and escapes the spaces, as the reader's browser will.
      const url = (URL.parse(target) ?? URL.parse(target, base))?.href ?? target;
      if (tag === "a") anchor = { url, shown: "" };
      links.push((tag === "a" && anchor) || { url });
    },
    close(tag) {
      pass(tag);
      inside = "";
    },
    text: (text) => UNSEEN_TAGS.has(inside) || write(text),
  });
  const anchors = links.map(({ url, shown }) => ({
    url,
    shown: shown?.trim().slice(0, SHOWN_CHARACTERS) || undefined,
  }));
  return [...anchors, ...textLinks(prose.join(""))];
}

/**
 * The mail library keeps an attachment's charset to itself, so UTF-16 is told by its first bytes. The text is read as
 * UTF-8 too, or two bytes put before a page would hide its links.
 */
function textsOf(content: ArrayBuffer): string[] {
  const [first, second] = new Uint8Array(content);
  const isLittleEndian = second === 0 || (first === 0xff && second === 0xfe);
  const isBigEndian = first === 0 || (first === 0xfe && second === 0xff);
  const charsets = ["utf-8", ...(isLittleEndian ? ["utf-16le"] : isBigEndian ? ["utf-16be"] : [])];
  return charsets.map((charset) => new TextDecoder(charset).decode(content));
}

/** Reported mail often comes as an attachment of another message, and a kit's page as an attached file. */
async function linksOf(raw: Uint8Array, forwards: number): Promise<Omit<MailLink, "message">[]> {
  if (forwards > MOST_FORWARDS) throw new Error(`it is forwarded over ${MOST_FORWARDS} times`);
  const { from, subject, html, text, attachments } = await PostalMime.parse(raw, { forceRfc822Attachments: true });
  const found = [htmlLinks(html ?? ""), textLinks(`${subject ?? ""}\n${text ?? ""}`)];
  const forwarded = [];
  for (const { mimeType, filename, content } of attachments) {
    const bytes = content as ArrayBuffer;
    if (mimeType === "message/rfc822" || /\.eml$/i.test(filename ?? "")) {
      for await (const inner of messages([Buffer.from(bytes)]))
        if (inner) forwarded.push(await linksOf(inner, forwards + 1));
    } else if (mimeType === "text/html" || PAGE_NAME.test(filename ?? ""))
      found.push(textsOf(bytes).flatMap(htmlLinks));
    else if (mimeType === "text/plain") found.push(textsOf(bytes).flatMap(textLinks));
  }
  const sender = from?.address?.split("@")[1];
  return [...found.flat().map((link) => ({ ...link, sender })), ...forwarded.flat()];
}

/** A message's text part mostly repeats its HTML. A link stays once for each text that it is shown under. */
function withoutRepeats(links: readonly MailLink[]): MailLink[] {
  const seen = new Set<string>();
  return links.filter(({ url, shown }) => {
    const address = url.replace(/\/$/, "");
    const isNew = !seen.has(shown ? `${address}\n${shown}` : address);
    seen.add(address).add(`${address}\n${shown}`);
    return isNew;
  });
}

/** The links of an .eml file or an mbox. A message that cannot be read is reported, and the rest go on. */
export async function* mailLinks(path: string, options: RunOptions): AsyncGenerator<MailLink[]> {
  const { signal, onNotice, onProgress } = options;
  const [name, input] = [inputName(path), await openInput(path)];
  let batch: MailLink[][] = [];
  let [message, unread, links, waiting] = [0, 0, 0, 0];
  for await (const raw of messages(input.chunks(signal))) {
    message++;
    try {
      if (!raw) throw new Error(`it is over ${MAX_MESSAGE_BYTES >> 20} MiB`);
      const found = withoutRepeats((await linksOf(raw, 0)).map((link) => ({ ...link, message })));
      batch.push(found);
      [links, waiting] = [links + found.length, waiting + found.length];
    } catch (error) {
      unread++;
      onNotice?.(`${name}: message ${message} was not judged: ${(error as Error).message}.`);
    }
    if (waiting < BATCH_LINKS) continue;
    onProgress?.({ task: "Judging mail", done: input.position, total: input.size });
    yield batch.flat();
    [batch, waiting] = [[], 0];
  }
  if (unread === message) throw new InputError(`${name} holds no message that can be read; save its links as text`);
  if (links === 0)
    onNotice?.(`${name}: no links were found in its ${message === 1 ? "message" : `${message} messages`}.`);
  yield batch.flat();
}
