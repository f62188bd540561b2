import { ok } from "node:assert";
import { openPhishJudge, readUrlList } from "weir-ids";
import { readPage } from "../../../src/phish/page/parse-page.ts";
import { sometimesGzipped, text } from "../mutations.ts";
import { checkScores } from "../oracle.ts";
import { KIT, LISTS } from "../seeds/phish.ts";

const judge = await openPhishJudge();
const URLS = [
  "https://user:word@www.harborpottery.example:8443/shop/a%20b.php?id=1&next=/#top",
  "hxxps://paypal-login[.]secure(dot)example/verify",
  "<https://xn--bcher-kva.example/>",
  "https://www.google.com/url?q=https%3A%2F%2Fshop.example%2F",
  "https://nam01.safelinks.protection.outlook.com/?url=http://0xc0000201/",
  "https://urldefense.com/v3/__https://shop.example/__;!!a$",
  "http://[2001:db8::1]/pаypal",
  "https://www.bing.com/ck/a?u=a1aHR0cHM6Ly9zaG9wLmV4YW1wbGUv&next=https%253a%252f%252fshop.example",
  "https://www.google.com/amp/s/shop.example/a",
  "harbor.github.io/login",
  "someone[at]shop\\.example",
  "https://sites.google.com/view/harbor/home",
  "data:text/html;base64,PGI+",
];
const PAGE = `<base href="https://drop.example/"><meta http-equiv=refresh content="0; URL=/next"><!-- a note -->
  <form><button formaction=take.php></form><a onmouseover="window.status=1" href=/a>a</a><iframe width=0></iframe>
  <script>document.addEventListener('contextmenu', e => e.preventDefault())</script>`;
const urlWords = text(["xn--", "%ff", "%25", "[.]", "www.", "//", "http://", "?url=", "a.", "0x", "。"]);

function checkVerdict({ verdict, score, reasons }) {
  checkScores([score]);
  ok(verdict === (score === null ? "invalid" : score > 0.5 ? "phishing" : "legitimate"), "a verdict belies its score");
  ok(reasons.length > 0, "a verdict has no reason");
}

async function judgeList(path) {
  for await (const urls of readUrlList(path)) judge.judge(urls).forEach(checkVerdict);
}

export const PHISH_TARGETS = {
  urls: { seeds: () => URLS, mutate: urlWords, read: (_, bytes) => checkVerdict(judge.judge([`${bytes}`])[0]) },
  "url-lists": {
    seeds: () => Object.values(LISTS),
    samples: /urls.*\.(csv|txt|jsonl?)(\.gz)?$/,
    mutate: sometimesGzipped(urlWords),
    read: judgeList,
  },
  pages: {
    seeds: () => [KIT, PAGE],
    samples: /\.html?(\.gz)?$/,
    mutate: text(["<!--", "<script>", "</script>", "<title>", "<form>", "&#x110000;", "http://[", "<base href=x:>"]),
    read: async (path) => checkVerdict(await judge.judgePage(URLS[0], await readPage(path))),
  },
};
