export interface PhishVerdict {
  /** As given: a URL, a line that holds links, or one link of a message. */
  readonly url: string;
  /** `legitimate` means only that it is not flagged. */
  readonly verdict: "phishing" | "legitimate" | "invalid";
  /** From 0 to 1, and above 0.5 for phishing; null for what is no URL. */
  readonly score: number | null;
  readonly reasons: readonly string[];
  /** Set where the verdict is `legitimate` but doubtful. The first reason says why. */
  readonly review?: true;
  /** The worst link, where `url` holds more than that link. */
  readonly link?: string;
  /** In mail: the message's place in its file, from 1. */
  readonly message?: number;
  /** In mail: the text that the reader sees in the link's place. */
  readonly shown?: string;
  /** What the saved page shows. Present only when a page was given. */
  readonly warnings?: readonly string[];
}

export const THRESHOLD = 0.5;

/** The verdicts as people are told them, the most pressing first. */
export const LABELS = ["phishing", "review", "invalid", "not flagged"] as const;

export function labelOf({ verdict, review }: PhishVerdict): (typeof LABELS)[number] {
  if (verdict !== "legitimate") return verdict;
  return review ? "review" : "not flagged";
}
