import { statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadModel } from "../../src/model/model-file.ts";
import { RULE_VERDICT } from "../../src/model/phish/phish.predictor.ts";
import { Extractor } from "../../src/phish/features/extractor.ts";
import { openHostJudge, openPhishJudge } from "../../src/phish/index.ts";
import { outline, sketch } from "../../src/phish/lexicon/look-alikes.ts";
import { readUrl } from "../../src/phish/url/url-facts.ts";
import { ROOT } from "../support/weir.ts";

const judge = await openPhishJudge();
const extractor = new Extractor(await loadModel(join(ROOT, "models/phishing.weir")));
const verdictOf = (url) => judge.judge([url])[0];

const LEGITIMATE = [
  "accounts.google.com/v3/signin/identifier?continue=https%3A%2F%2Fmail.google.com%2Fmail%2F&flowName=GlifWebSignIn",
  "login.microsoftonline.com/common/oauth2/v2.0/authorize?client_id=00000000-1111-2222-3333-444444444444&scope=openid",
  "paypal.com/signin?returnUri=%2Fmyaccount%2Fsummary",
  "amazon.co.uk/ap/signin?openid.return_to=https%3A%2F%2Fwww.amazon.co.uk%2F&openid.mode=checkid_setup",
  "github.com/nodejs/node/blob/0123456789abcdef0123456789abcdef01234567/lib/internal/url.js#L100",
  "en.wikipedia.org/wiki/PayPal#Security",
  "harborpottery.co.uk",
  "harborpottery.com/blog/2024/05/how-we-glaze-stoneware-bowls-for-everyday-use",
  "harborpottery.com/my-account/",
  "library.maplecollege.edu/research/guides/history",
  "harborpottery.github.io/glaze-calculator/",
];
const PHISHING = [
  "paypal.com.account-verify.example/signin/index.php",
  "secure-appleid-unlock.example/login",
  "harborpottery.example/wp-includes/css/office365/login.php?email=ann@example.com",
  "paypa1.example",
  "pаypаl.example",
  "paypal.com@203.0.113.9/",
  "0xCB007109/wellsfargo/verify/login.php",
  "paypal-account-verify-000.github.io/login.html",
  "microsoft-mailbox-verify-000.pages.dev",
  "netflix-billing-update-000.weebly.com",
  "sites.google.com/view/paypal-account-verify-000/login",
  "google.com/url?q=https%3A%2F%2Fpaypal.com.account-verify.example%2Fsignin",
];

test("the bundled phishing models are at most 9 MB together", () => {
  const [urls, hosts] = ["phishing", "phishing-hosts"].map((name) => statSync(join(ROOT, `models/${name}.weir`)).size);
  expect(urls + hosts).toBeLessThanOrEqual(9e6);
});

test.each(LEGITIMATE)("%s is legitimate", (url) => {
  expect(verdictOf(url).verdict).toBe("legitimate");
});

test.each(PHISHING)("%s is phishing", (url) => {
  expect(verdictOf(url).verdict).toBe("phishing");
});

test.each([
  "https://www.tiktok.com/link/v2?aid=1&target=https://paypa1.example/login",
  "https://adservice.google.com/ddm/clk/1;2;a?https://paypa1.example/login",
  "https://login.microsoftonline.com/common/oauth2/authorize?redirect_uri=https%3A%2F%2Fpaypa1.example",
  "https://out.reddit.com/x?url=https%253A%252F%252Fpaypa1.example",
  "https://r.search.yahoo.com/RV=2/RU=https%3a%2f%2fpaypa1.example%2flogin/RK=2",
  `https://www.bing.com/ck/a?p=1&u=a1${Buffer.from("https://paypa1.example/login").toString("base64url")}&ntb=1`,
  "https://www.google.com/url?q=https://www.google.com&url=paypa1.example",
  "https://www.google.com/url?from=https://harborpottery.com&q=paypa1.example",
  "https://www.google.com/%75rl?q=paypa1.example",
  "https://www.google.com/amp/s/paypa1.example%2Flogin",
  `https://${"google.com/amp/".repeat(12)}paypa1.example`,
  "https://paypa1.example\\.google.com/",
  "https://paypa1.example\\.@google.com/",
  "https://paypa1.okta.com/",
])("a well-known name does not cover for %s", (url) => {
  expect(verdictOf(url).verdict).toBe("phishing");
});

test.each([
  "https://sites.google.com/url-paypal-verify.example/login?q=https://google.com",
  "https://paypal-account-verify-000.auth0.com/login",
  "https://paypal-account-verify-000.eastus.cloudapp.azure.com/login",
  "https://www.dropbox.com/%73/abc/paypal-verify-login.html",
  "https://cdn.discordapp.com/attachments/1/2/paypal-verify-login.html",
])("no rule passes %s, so the model decides", (url) => {
  const { columns } = extractor.extract([{ facts: readUrl(url, extractor.lexicon) }]);
  expect(columns.at(-1)[0]).toBe(RULE_VERDICT.none);
});

test.each([
  "https://paypal.okta.com/login/login.htm",
  "https://login.microsoftonline.com/common/oauth2/authorize?redirect_uri=https%3A%2F%2Fharborpottery.com%2F",
  "https://www.google.com/url?q=https://www.paypal.com/signin",
  "https://www.paypal\\.com/signin",
  "http://192.168.1.1/login.html",
])("the rules leave %s alone", (url) => {
  expect(verdictOf(url).verdict).toBe("legitimate");
});

test("the scheme, www. and the host's case change nothing", () => {
  const made = fc.tuple(fc.domain(), fc.webPath()).map(([host, path]) => `${host}.com${path}`);
  const scheme = fc.constantFrom("http://", "https://", "hxxps://", "");
  const property = fc.property(
    fc.oneof(fc.constantFrom(...LEGITIMATE, ...PHISHING), made),
    scheme,
    fc.boolean(),
    (url, prefix, www) => {
      const changed = prefix + (www ? "www." : "") + url.replace(/^[^/]+/, (host) => host.toUpperCase());
      const { verdict, score } = verdictOf(`http://${url}`);
      expect(verdictOf(changed)).toMatchObject({ verdict, score });
    },
  );
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test.each([
  [
    "paypal.com.account-verify.example/",
    "the subdomain names paypal, but the site is account-verify.example, not paypal.com",
  ],
  [
    "xn--pypl-53dc.example",
    '"pаypаl" looks like paypal, whose site is paypal.com: the Cyrillic "а" (U+0430) stands for "a"',
  ],
  ["paypa1.example", 'the digit 1 stands for "l"'],
  ["http://paypal.com@3405803785/", "only looks like the host; the host is 203.0.113.9"],
  ["netflix-billing-update-000.weebly.com", "weebly.com is a shared platform"],
  [
    "https://x.safelinks.protection.outlook.com/?url=https%3A%2F%2Fpaypa1.example",
    "carries an address on paypa1.example",
  ],
  ["sites.google.com/view/paypal-account-verify-000/login", '"paypal-account-verify-000" has 3 digits'],
  ["https://www.paypal.com/signin", "paypal.com is a well-known site"],
])("%s is explained", (url, reason) => {
  expect(verdictOf(url).reasons.join("\n")).toContain(reason);
});

test("a URL's verdict does not depend on the others in its list", () => {
  const urls = Array.from({ length: 50 }, () => [...LEGITIMATE, "no url", ...PHISHING]).flat();
  const alone = new Map([...new Set(urls)].map((url) => [url, verdictOf(url)]));
  expect(judge.judge(urls)).toEqual(urls.map((url) => alone.get(url)));
});

test("a doubtful link is marked for review, and a plain one is not", () => {
  expect(verdictOf("bit.ly/3xYzAb")).toMatchObject({ verdict: "legitimate", review: true });
  expect(verdictOf("harborpottery.co.uk").review).toBeUndefined();
});

test("the host judge flags a blatant name in any spelling, and passes over what a name cannot tell", async () => {
  const blatant = "paypal-account-verify.secure-login-000.top";
  const names = [blatant, `${blatant.toUpperCase()}.`, "www.paypal.com", "203.0.113.9", "printer.local", "a b", ""];
  const verdicts = (await openHostJudge()).judge(names);
  expect(verdicts.map(({ phishing }) => phishing)).toEqual([true, true, false, false, false, false, false]);
});

test("a word and its outline have one sketch, so ruling words out by it loses no look-alike", () => {
  const word = fc.string({ unit: fc.constantFrom(..."rnmvwil10oae3s5-"), maxLength: 12 });
  fc.assert(
    fc.property(word, (text) => sketch(text) === sketch(outline(text))),
    { seed: 1, numRuns: 500 },
  );
});
