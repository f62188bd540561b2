import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";

export type Attributes = ReadonlyMap<string, string>;

/** Names come in lower case, and text with its entities decoded, in any number of pieces. */
export interface HtmlReader {
  open(tag: string, attributes: Attributes): void;
  close(tag: string): void;
  text(text: string): void;
}

/** Where a `meta` tag sends the browser, if it does. */
export function refreshTarget(tag: string, attributes: Attributes): string | undefined {
  if (tag !== "meta" || attributes.get("http-equiv")?.toLowerCase() !== "refresh") return undefined;
  return /url\s*=\s*['"]?([^'"]+)/i.exec(attributes.get("content") ?? "")?.[1];
}

/** Reads tags as a flat stream: no tree is built, so no depth of nesting slows it. Nothing is run or fetched. */
export function scanHtml(html: string, reader: HtmlReader): void {
  const nameAt = (start: number, end: number): string => html.slice(start, end).toLowerCase();
  const ignore = (): void => {};
  let attributes = new Map<string, string>();
  let [tag, attribute, value] = ["", "", ""];
  const open = (): void => reader.open(tag, attributes);
  const callbacks: TokenizerCallbacks = {
    onopentagname(start, end) {
      tag = nameAt(start, end);
      attributes = new Map();
    },
    onattribname(start, end) {
      attribute = nameAt(start, end);
      value = "";
    },
    onattribdata(start, end) {
      value += html.slice(start, end);
    },
    onattribentity(codePoint) {
      value += String.fromCodePoint(codePoint);
    },
    onattribend() {
      if (!attributes.has(attribute)) attributes.set(attribute, value.trim());
    },
    onopentagend: open,
    onselfclosingtag: open,
    onclosetag: (start, end) => reader.close(nameAt(start, end)),
    ontext: (start, end) => reader.text(html.slice(start, end)),
    ontextentity: (codePoint) => reader.text(String.fromCodePoint(codePoint)),
    oncdata: ignore,
    oncomment: ignore,
    ondeclaration: ignore,
    onprocessinginstruction: ignore,
    onend: ignore,
  };
  const tokenizer = new Tokenizer({}, callbacks);
  tokenizer.write(html);
  tokenizer.end();
}
