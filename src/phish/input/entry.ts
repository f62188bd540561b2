/** One link of a mail message. */
export interface MailLink {
  readonly url: string;
  /** The message's place in its file, from 1. */
  readonly message: number;
  /** The text that the reader sees in the link's place. */
  readonly shown?: string;
  /** The domain of the From address. */
  readonly sender?: string;
}

/** What gets one verdict: a line, a cell, or a link of a message. */
export type Entry = string | MailLink;

export const textOf = (entry: Entry): string => (typeof entry === "string" ? entry : entry.url);
