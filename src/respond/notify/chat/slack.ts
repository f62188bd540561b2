import type { ChatService } from "./chat-service.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack finds no mentions, links or markup in it. */
const plain = (text: string) => ({ type: "plain_text", text, emoji: false });

/** Block Kit. A header holds 150 characters, and a section 3,000. */
export const SLACK: ChatService = {
  urls: /^hooks\.slack(-gov)?\.com\//,
  message: ({ title, facts, footer }) => ({
    // For notifications, which show no blocks.
    text: title.replace(/[&<>]/g, (character) => ENTITIES[character]),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: "header", text: plain(title) },
      { type: "section", text: plain(facts.map(({ label, text }) => `${label}: ${text}`).join("\n")) },
      { type: "context", elements: [plain(footer)] },
    ],
  }),
  // It allows one message a second.
  receipt: () => ({ pauseMs: 1000 }),
};
