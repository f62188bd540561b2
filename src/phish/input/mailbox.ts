/** Past this, a message is reported and not read. */
export const MAX_MESSAGE_BYTES = 64 << 20;

/** The line that starts each message of an mbox. Writers that do not escape "From " in a body leave no time after it. */
const POSTMARK = /^From [^\r\n]{1,300}\d:\d\d[^\r\n]{0,60}\r?\n/m;
const LONGEST_POSTMARK = 400;
const HEADER_BLOCK = /^(?:[!-9;-~]+:.*\r?\n(?:[ \t].*\r?\n)*){1,2000}/;
const MAIL_NAME = /\.eml(?:\.gz)?$/i;

/** Classic Mac OS ends lines with a carriage return alone. In other mail one is mere text, and must not end a header. */
const hasBareReturns = (start: string): boolean => /^[^\r\n]*\r[^\r\n]/.test(start);
/** A return at the very end may yet be followed by a line feed. */
const withLineFeeds = (text: string): string => text.replace(/\r(?=[^\n])/g, "\n");

const isMailbox = (head: string): boolean => POSTMARK.exec(head.slice(0, LONGEST_POSTMARK))?.index === 0;

/** Notes have lines like "From: Ann" and "URL: …" too, so a file needs a header that mail programs write, or the name. */
export function isMail(head: string, path: string): boolean {
  const trimmed = head.trimStart();
  const start = hasBareReturns(trimmed) ? withLineFeeds(trimmed) : trimmed;
  const headers = HEADER_BLOCK.exec(start)?.[0] ?? "";
  return (
    isMailbox(start) ||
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
    if (!started) [started, mailbox] = [true, isMailbox(text)];
    const parts = mailbox ? text.split(POSTMARK) : [text];
    const last = parts.pop() ?? "";
    for (const part of parts) {
      add(part);
      if (bytes > 0) yield take();
    }
    const lineStart = Math.max(last.lastIndexOf("\n") + 1, last.length - LONGEST_POSTMARK);
    add(last.slice(0, lineStart));
    rest = last.slice(lineStart);
  }
  add(bareReturns ? rest.replace(/\r$/, "\n") : rest);
  if (bytes > 0) yield take();
}
