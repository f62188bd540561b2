import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openPhishJudge } from "../../../src/phish/index.ts";
import { KIT } from "../../fuzz/seeds/phish.ts";
import { jsonLines, scratchFolder, weir } from "../../support/weir.ts";

const scratch = scratchFolder();
const judge = await openPhishJudge();
const SITE = "https://www.harborpottery.example/shop";
const warningsOf = async (html) => (await judge.judgePage(SITE, html)).warnings;

test("--html adds each finding as a warning and leaves the verdict alone", () => {
  writeFileSync(scratch("kit.html"), KIT);
  const [{ warnings, ...verdict }] = jsonLines(weir(["phish", SITE, "--html", scratch("kit.html"), "--json"]).stdout);
  expect(verdict).toEqual(judge.judge([SITE])[0]);
  expect(warnings).toEqual([
    "a form with a password field posts to another site: drop.example",
    "a form is sent by mail: mailto:drop@example.com",
    "the page has 1 password field",
    "the page's title names paypal, whose site is paypal.com",
    "of 3 links, 1 lead outside the site and 2 lead nowhere",
    "3 of 3 resources load from outside the site: other.example",
    "the page has 1 hidden frame, from frame.example",
    "the page blocks right-click",
  ]);
});

test("an ordinary page has no warnings", async () => {
  const page = `<form action="//search.harborpottery.example/"></form><a href=/a>a</a><a href=b>b</a><a href="#top">c</a>
    <iframe src="https://video.example/" width=600 style="border-width:0; opacity: 0.9"></iframe>
    <!-- <input type=password> --><script>const form = '<form action="https://drop.example">';</script>`;
  expect(await warningsOf(page)).toEqual([]);
});

test.each(
  [
    ['<base href="https://drop.example/"><form action="take.php">', "posts to another site: drop.example"],
    ['<form><button formaction="https://drop.example/">', "posts to another site: drop.example"],
    ["<script>document.addEventListener('contextmenu', e => e.preventDefault())</script>", "blocks right-click"],
    ["<script>if (event.button==2) { return false }</script>", "blocks right-click"],
    ['<meta http-equiv=Refresh content="0; URL=https://next.example/">', "forwards to another site: next.example"],
    [`${"<div>".repeat(200_000)}<iframe width=0>`, "1 hidden frame"],
  ].map(([html, warning]) => [warning, html]),
)("finds that the page %s", async (warning, html) => {
  expect(await warningsOf(html)).toEqual([expect.stringContaining(warning)]);
});

test("--html refuses several URLs, and a file that is no page", () => {
  writeFileSync(scratch("photo.html"), Buffer.alloc(100));
  const several = weir(["phish", SITE, SITE, "--html", scratch("photo.html")]);
  expect(several).toMatchObject({ status: 2, stderr: expect.stringContaining("exactly one URL") });
  const binary = weir(["phish", SITE, "--html", scratch("photo.html")]);
  expect(binary).toMatchObject({ status: 2, stderr: expect.stringContaining("photo.html holds no HTML") });
});

test.each([
  ["sites.google.com/view/harbor/home", "/view/harbor/send"],
  ["login.microsoftonline.com/authorize?redirect_uri=https://shop.example/", "https://login.microsoftonline.com/login"],
  ["google.com/url?q=https://shop.example/", "https://shop.example/login"],
])("the page of %s may post to %s, its own site", async (url, action) => {
  expect((await judge.judgePage(url, `<form action="${action}"></form>`)).warnings).toEqual([]);
});

test("a page over 32 MiB is refused, however small it is packed", () => {
  writeFileSync(scratch("huge.html.gz"), gzipSync(Buffer.alloc(33 << 20, "<p>"), { level: 1 }));
  const { status, stderr } = weir(["phish", SITE, "--html", scratch("huge.html.gz")]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("huge.html.gz is over 32 MiB")]);
});
