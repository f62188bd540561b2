import type { LoginOutcome } from "../../input/messages/message.ts";

const WRONG = "wrong|incorrect|invalid|not (?:valid|correct)";
const WHAT = "password|credentials";
/** As in "Wrong username or password", "The password you entered is incorrect" and "Login failed". */
const REFUSAL = new RegExp(
  String.raw`\b(?:(?:${WRONG}|bad)[ _](?:[\w/-]{1,12} ){0,4}(?:${WHAT})|(?:${WHAT})(?: [^\s.]{1,40}){0,8} (?:${WRONG})|(?:log ?[io]n|sign.?in|authentication) (?:has )?failed)\b`,
  "i",
);
/** Scripts and templates hold the words for every case, whichever has come about. */
const NOT_SHOWN = /<(script|style|template)\b.*?(?:<\/\1|$)|<!--.*?(?:-->|$)/gis;
const EMPHASIS = /<\/?(?:strong|b|em|i)>/gi;
const TAG = /<[^<>]*(?:>|$)/g;
/** A site that refuses a password asks again, or says little else. */
const ASKS_AGAIN = /<form\b|<fault>|^[^<]*$/i;
const SHORT_PAGE = 512;
const GRANTED_TOKEN = /^\s*\{.*?"(?:access_?token|token|jwt)"\s*:\s*"[^"]{8}/is;

/** What the page that answers a password with status 200 says of it, if it is in English and not compressed. */
export function pageOutcome(page: string): LoginOutcome {
  const shown = page.replace(NOT_SHOWN, "");
  const words = shown.replace(EMPHASIS, "").replace(TAG, ".");
  if (REFUSAL.test(words)) return ASKS_AGAIN.test(shown) || page.length < SHORT_PAGE ? "failed" : "not-visible";
  return GRANTED_TOKEN.test(page) ? "succeeded" : "not-visible";
}
