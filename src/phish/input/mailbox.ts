/** Past this, a message is reported and not read. */
export const MAX_MESSAGE_BYTES = 64 << 20;

/** The word, a sender and a time. The blank may be a no-break space, decoded or as its bytes. */
const FROM_LINE = String.raw`From\xc2?[ \t\xa0][^\n]{0,1000}\d:\d\d[^\n]{0,100}\n`;
/** Some writers do not escape "From " in a body, so the line starts a message only if a header follows it. */
const HEADER_START = ">From |[!-9;-~]{1,80}:[^/]";
/** A pipe's first chunk may hold this line alone. */
const FIRST_SEPARATOR = new RegExp(`^${FROM_LINE}(?=${HEADER_START}|$)`);
const NEXT_SEPARATOR = new RegExp(String.raw`(?<=\n)${FROM_LINE}(?=${HEADER_START})`);
/** A chunk's end may hold the start of a separator, so this much of it waits for the next chunk. */
const HELD_BYTES = 1200;
const HEADER_BLOCK = /^(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*){1,2000}/;
const MAIL_NAME = /\.eml(?:\.gz)?$/i;

/** Classic Mac OS ends lines with a carriage return alone. In other mail one is mere text, and must not end a header. */
const hasBareReturns = (start: string): boolean => /^[^\r\n]*\r[^\r\n]/.test(start);
/** A return at the very end may yet be followed by a line feed. */
const withLineFeeds = (text: string): string => text.replace(/\r(?=[^\n])/g, "\n");

/** Notes have lines like "From: Ann" and "URL: …" too, so a file needs a header that mail programs write, or the name. */
export function isMail(head: string, path: string): boolean {
  const trimmed = head.trimStart();
  const start = hasBareReturns(trimmed) ? withLineFeeds(trimmed) : trimmed;
  const headers = HEADER_BLOCK.exec(start)?.[0] ?? "";
  return (
    FIRST_SEPARATOR.test(start) ||
    (headers !== "" && MAIL_NAME.test(path)) ||
    /^(?:message-id|mime-version|return-path|received: from|content-type: (?:text|multipart)\/)/im.test(headers) ||
    (/^from:.*@/im.test(headers) && /^(?:to|date|subject):/im.test(headers) && !/^(?:url|link)s?:/im.test(headers))
  );
}

/** The one message of an .eml file or each of an mbox; undefined for one that is too large. */
export async function* messages(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer | undefined> {
  let pieces: string[] = [];
  let [bytes, rest, started, mailbox, bareReturns] = [0, "", false, false, false];
  const add = (text: string): void => {
    bytes += text.length;
    if (bytes <= MAX_MESSAGE_BYTES) pieces.push(text);
  };
  const take = (): Buffer | undefined => {
    const message = bytes > MAX_MESSAGE_BYTES ? undefined : Buffer.from(pieces.join(""), "latin1");
    [pieces, bytes] = [[], 0];
    return message;
  };
  for await (const chunk of chunks) {
    // Latin-1 keeps every byte, whatever character sets the messages declare.
    let text = rest + chunk.toString("latin1");
    if (!started) {
      text = text.replace(/^(?:\xef\xbb\xbf)?\s*/, "");
      bareReturns = hasBareReturns(text);
    }
    if (bareReturns) text = withLineFeeds(text);
    if (!started) {
      [started, mailbox] = [true, FIRST_SEPARATOR.test(text)];
      text = text.replace(FIRST_SEPARATOR, "");
    }
    const parts = mailbox ? text.split(NEXT_SEPARATOR) : [text];
    const last = parts.pop() ?? "";
    for (const part of parts) {
      add(part);
      if (bytes > 0) yield take();
    }
    add(last.slice(0, -HELD_BYTES));
    rest = last.slice(-HELD_BYTES);
  }
  add(bareReturns ? rest.replace(/\r$/, "\n") : rest);
  if (bytes > 0) yield take();
}
