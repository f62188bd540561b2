import type { ChatService } from "./chat-service.ts";

const COLOURS = { high: "attention", medium: "warning", low: "default" };

/** A text run takes no Markdown, but double braces would start a date function. */
const run = (text: string, style: object = {}) => ({
  type: "TextRun",
  text: text.replace(/\{(?=\{)/g, "{ "),
  ...style,
});
const paragraph = (inlines: object[], spacing = "small") => ({ type: "RichTextBlock", spacing, inlines });

/** An Adaptive Card, which both Workflows and the older connectors take. */
export const TEAMS: ChatService = {
  urls: /^[^/]+\.(logic\.azure\.(com|us)|api\.powerplatform\.com|webhook\.office\.com)\//,
  message: ({ title, severity, facts, footer }) => ({
    type: "message",
    attachments: [
      {
        contentType: "application/vnd.microsoft.card.adaptive",
        contentUrl: null,
        content: {
          $schema: "http://adaptivecards.io/schemas/adaptive-card.json",
          type: "AdaptiveCard",
          version: "1.2",
          body: [
            paragraph([run(title, { size: "medium", weight: "bolder", color: COLOURS[severity] })]),
            ...facts.map(({ label, text }) =>
              paragraph([run(`${label}: `, { weight: "bolder" }), run(text.replaceAll("\n", "; "))]),
            ),
            paragraph([run(footer, { size: "small", isSubtle: true })], "medium"),
          ],
        },
      },
    ],
  }),
  receipt(_, body) {
    // A connector answers 200 whatever happened, and names the real status in the body.
    const status = /Teams endpoint returned HTTP error (\d+)/.exec(body)?.[1];
    // It allows 60 messages in 30 seconds.
    return { pauseMs: 500, ...(status && { fault: `status ${status}`, final: !/^(429|5)/.test(status) }) };
  },
};
