import type { ChatService } from "./chat-service.ts";

const COLOURS = { high: 0xd1242f, medium: 0xe16f24, low: 0xd4a72c };

/** Markdown, mentions, links, and the emoji that a part of an IPv6 address can spell. */
const literal = (text: string): string => text.replace(/[\\*_~`|<>[\]#@]|:(?=\/|\w+:)|^-/gm, "\\$&");

/** One embed. Its title holds 256 characters, a field 1,024, and all of it 6,000. */
export const DISCORD: ChatService = {
  urls: /^(\w+\.)?discord(app)?\.com\/api\//,
  // Without it, a message that was not saved is answered as if it had been.
  query: { wait: "true" },
  message: ({ title, severity, facts, footer }) => ({
    allowed_mentions: { parse: [] },
    embeds: [
      {
        title: literal(title),
        color: COLOURS[severity],
        fields: facts.map(({ label, text }) => ({ name: label, value: literal(text) })),
        footer: { text: footer },
      },
    ],
  }),
  receipt: (headers) =>
    headers["x-ratelimit-remaining"] === "0" ? { pauseMs: 1000 * Number(headers["x-ratelimit-reset-after"]) } : {},
};
