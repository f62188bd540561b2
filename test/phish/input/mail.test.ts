import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openPhishJudge } from "../../../src/phish/index.ts";
import { messages } from "../../../src/phish/input/mailbox.ts";
import { forwarded, LURE, LURE_LINKS, mailbox, note } from "../../fuzz/seeds/phish.ts";
import { jsonLines, scratchFolder, weir } from "../../support/weir.ts";

const scratch = scratchFolder();
const judge = await openPhishJudge();

async function judged(content, { name = "mail", ...options } = {}) {
  writeFileSync(scratch(name), content);
  const verdicts = [];
  for await (const batch of judge.judgeList(scratch(name), options)) verdicts.push(...batch);
  return verdicts;
}
const urlsOf = (verdicts) => verdicts.map(({ url }) => url);

test.each([
  ["as it is", LURE],
  ["saved on Windows", `\ufeff\r\n${LURE.replaceAll("\n", "\r\n")}`],
  ["with carriage returns alone", LURE.replaceAll("\n", "\r")],
  ["in an mbox with carriage returns alone", mailbox(LURE).replaceAll("\n", "\r")],
  ["gzipped", gzipSync(LURE)],
  ["attached to another", forwarded(LURE)],
  ["in an mbox", mailbox(LURE)],
])("a message %s gives each link once, and no image, style or mail address", async (_, content) => {
  expect(urlsOf(await judged(content))).toEqual(LURE_LINKS);
});

test("the command takes a message by its name or on a pipe, and says what a link's text shows", () => {
  writeFileSync(scratch("lure.eml"), LURE);
  const [first] = jsonLines(weir(["phish", "--json", "-"], { input: LURE }).stdout);
  expect(first).toMatchObject({ verdict: "phishing", message: 1, shown: "www.paypal.com/signin" });
  expect(first.reasons[0]).toBe("the link's text shows paypal.com, but it leads to harborpottery.example");
  expect(weir(["phish", scratch("lure.eml")]).stdout).toMatch(/^phishing +0\.75 {2}message 1: https:\/\/harborpottery/);
});

test.each([
  ["a brand's site", "https://harborpottery.example/", "paypal.com", "phishing"],
  ["some other site", "https://harborpottery.example/", "maplebakery.com/bread", "review"],
  ["a brand's site, by way of the sender's own", "https://news.example.org/glazes", "paypal.com", "review"],
  [
    "a brand's site, by way of a counter of clicks",
    "https://u1.ct.sendgrid.net/ls/click?upn=abc",
    "paypal.com",
    "review",
  ],
  ["a site, while it leads to a well-known one", "https://github.com/a/b", "maplebakery.com", "review"],
  ["its own site", "https://shop.harborpottery.example/", "harborpottery.example", "legitimate"],
  ["another site of the same owner", "https://www.amazon.de/", "Amazon.com", "legitimate"],
  [
    "the site behind a mail filter",
    "https://urldefense.com/v3/__https://paypal.com/__;!!a$",
    "paypal.com",
    "legitimate",
  ],
  ["a file or a price", "https://harborpottery.example/", "report.pdf for 12.50", "legitimate"],
])("a link whose text names %s", async (_, href, text, expected) => {
  const [{ verdict, review }] = await judged(note(`<a href="${href}">${text}</a>`, "editor@example.org"));
  expect(review ? "review" : verdict).toBe(expected);
});

test("links are found under a base, in a refresh, in plain text and in an attached page", async () => {
  const page = `<base href="https://one.example/a/"><a href="b">b</a><meta http-equiv=refresh content="0;url=//two.example">
    <p>Or type three.example/c</p><p>Thanks</p>`;
  const attached = note(page).replace(
    "text/html",
    'application/octet-stream\nContent-Disposition: attachment; filename="a.htm"',
  );
  for (const message of [note(page), attached]) {
    expect(urlsOf(await judged(message))).toEqual([
      "https://one.example/a/b",
      "https://two.example/",
      "three.example/c",
    ]);
  }
});

const PAGE = '<a href="https://one.example/">a</a>';
test.each([
  ["utf-16", Buffer.from(`\ufeff${PAGE}`, "utf16le")],
  ["utf-16le", Buffer.from(PAGE, "utf16le")],
  ["utf-16be", Buffer.from(PAGE, "utf16le").swap16()],
  ["utf-8", Buffer.from(`a\0${PAGE}`)],
])("the links of a page that is attached as %s are found", async (charset, page) => {
  const headers = `text/html; charset=${charset}\nContent-Disposition: attachment\nContent-Transfer-Encoding: base64`;
  const message = note(page.toString("base64")).replace("text/html", headers);
  expect(urlsOf(await judged(message))).toEqual(["https://one.example/"]);
});

test("an mbox's messages keep their numbers, past one that has no link and one that cannot be read", async () => {
  const [notices, link] = [[], note('<a href="https://a.example/">a</a>')];
  const deep = Array.from({ length: 11 }).reduce(forwarded, link);
  const verdicts = await judged(mailbox(link, note("Hello"), deep, link), { onNotice: (text) => notices.push(text) });
  expect(verdicts.map(({ message }) => message)).toEqual([1, 4]);
  expect(notices).toEqual([expect.stringContaining("message 3 was not judged: it is forwarded over 10 times")]);
  await expect(judged(deep)).rejects.toThrow("holds no message that can be read");
});

test.each(["\n", "\r"])(
  "an mbox whose lines end in %j is cut at the same places wherever its chunks end",
  async (end) => {
    const bytes = Buffer.from(mailbox(LURE, note("é"), LURE).replaceAll("\n", end));
    for (let cut = 100; cut < bytes.length; cut += 7) {
      const found = [];
      for await (const message of messages([bytes.subarray(0, cut), bytes.subarray(cut)])) found.push(`${message}`);
      expect(found).toEqual([LURE, note("é"), LURE].map((message) => `${message}\n`));
    }
  },
);

test.each([
  ["no-break spaces", "From\u00a0ann@example.com\u00a0Mon\u00a0Jan\u00a06\u00a009:00:00\u00a02025"],
  ["tabs", "From\tann@example.com\tMon Jan  6 09:00:00 2025"],
  ["a long sender in another script", `From ${"芭".repeat(110)}@example.com Mon Jan  6 09:00:00 2025`],
])("an mbox whose From lines have %s is cut into its messages", async (_, line) => {
  const verdicts = await judged(`${line}\n${LURE}\n${line}\n${LURE}`);
  expect(verdicts.map(({ message }) => message)).toEqual([1, 1, 1, 2, 2, 2]);
});

test("a sentence that starts with From and names a time starts no message, and keeps its link", async () => {
  const sentence = "From 10:30 tomorrow, sign in at paypa1.example/login";
  const content = mailbox(note(`Hello\n\n${sentence}\nhttps://b.example/`));
  expect(await judged(content)).toMatchObject([
    { url: "paypa1.example/login", message: 1 },
    { url: "https://b.example/", message: 1 },
  ]);
  expect(urlsOf(await judged(`${sentence}\nb.example\n`))).toEqual([sentence, "b.example"]);
});

test("an address after a comma in a link is judged, but is not where the link leads", async () => {
  const href = "https://www.paypal.com/partners?sites=a,harborpottery.example";
  for (const text of ["paypal.com", href]) {
    const [{ verdict, review }] = await judged(note(`<a href="${href}">${text}</a>`));
    expect([verdict, review]).toEqual(["legitimate", undefined]);
  }
  expect(judge.judge(["https://www.paypal.com/a,paypa1.example/login"])).toMatchObject([
    { verdict: "phishing", link: "paypa1.example/login" },
  ]);
});

test("notes that look like headers are read as lines", async () => {
  const lines = ["From: ann@example.com", "Date: Monday", "URL: hxxps://paypa1[.]example/login"];
  expect((await judged(`${lines.join("\n")}\n`)).map(({ verdict }) => verdict)).toEqual([
    "invalid",
    "invalid",
    "phishing",
  ]);
});

test("a mistyped message's name, or a list without --file, is refused, and several messages are told apart", () => {
  for (const name of ["a.eml", "b.eml", "list.txt"]) writeFileSync(scratch(name), LURE);
  const phish = (...args) => weir(["phish", ...args], { cwd: scratch() });
  expect(phish("missing.eml")).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot read missing.eml") });
  expect(phish("list.txt")).toMatchObject({ status: 2, stderr: expect.stringContaining("use --file list.txt") });
  expect(phish("files.example.com/a.eml").status).toBe(0);
  expect(phish("a.eml", "b.eml").stdout).toMatch(/ a\.eml, message 1: .* b\.eml, message 1: /s);
});
