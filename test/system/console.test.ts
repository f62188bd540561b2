import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "weir-ids";
import { block, report } from "../respond/support.ts";
import { status } from "../support/console.ts";
import { ROOT, WEIR } from "../support/weir.ts";
import { drop, open, scratch } from "./console-page.ts";

const SAMPLE = join(ROOT, "samples/office.pcap.gz");
const MARKUP = '<img src="/injected"><a href="/injected">x</a>';

const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
async function tabTo(page, name) {
  for (let presses = 0; presses < 40 && !(await focused(page)).includes(name); presses++)
    await page.keyboard.press("Tab");
  expect(await focused(page)).toContain(name);
}

test("the link signs in and leaves no token in the address; without it the page asks for one", async () => {
  const { page, server } = await open("none.db");
  await page.getByText("No live data yet").waitFor();
  expect(page.url()).toBe(`${server.address}/`);
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  for (const [token, text] of [
    ["wrong → token", "That token was refused"],
    [server.link, "No live data yet"],
  ]) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByText(text).waitFor();
  }
  server.child.kill();
  await page.getByText("is weir serve still running?").waitFor();
});

test("the page fills in as a detector starts, finds incidents and stops", async () => {
  const { page } = await open("live.db");
  await page.getByText("No live data yet").waitFor();
  const detector = spawn(process.execPath, [WEIR, "detect", "-", "--store", scratch("live.db")]);
  try {
    await page.getByText("Live", { exact: true }).waitFor();
    await page.getByText("Nothing was judged").waitFor();
  } finally {
    detector.stdin.end(readFileSync(SAMPLE));
    await once(detector, "exit");
  }
  await page.getByText("Stopped").waitFor();
  await page.locator(".band").nth(2).waitFor();
  await page.getByTitle("DNS reflection").click();
  const detail = await page.getByRole("article", { name: "DNS reflection" }).innerText();
  expect(detail).toMatch(/Seen by\s+standard input.*Why.*udp sport 53.*Top sources/s);
  await page.getByLabel("Earlier").click();
  await page.getByRole("button", { name: "Show 3 others" }).click();
  await page.getByTitle("Port scan").waitFor();
});

test("the keyboard alone reads the chart, picks an incident, unblocks and undoes", async () => {
  const store = await openStore(scratch("keys.db"), { create: true });
  const now = Math.floor(Date.now() / 1000) * 1e6;
  store.saveIncidents([
    report({ id: "new", kind: "port-scan", start: now - 9e6, end: now }),
    report({ start: now - 60e6, end: now }, { block: ["203.0.113.5"], enforced: true }),
  ]);
  store.saveBlocks([block("203.0.113.5")]);
  store.saveStatus(status({ firewall: { table: "weir", revision: 1 } }));
  const { page } = await open("keys.db");
  const chart = page.getByRole("slider");
  await chart.waitFor();
  await tabTo(page, "Traffic over time");
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  await page.locator('[aria-valuenow="1"] .cursor p').waitFor();
  await tabTo(page, "Port scan");
  await page.keyboard.press("ArrowDown");
  await page.getByRole("article", { name: "HTTP flood" }).waitFor();
  await tabTo(page, "Unblock 203.0.113.5");
  // Updates must not take the focus away.
  for (const _ of [1, 2]) await page.waitForResponse(/overview/);
  await page.keyboard.press("Enter");
  await page.getByText("Block removed").waitFor();
  expect(store.blocks()).toEqual([]);
  await tabTo(page, "Dismiss");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await page.getByLabel("Unblock 203.0.113.5").waitFor();
  expect(store.blocks()).toHaveLength(1);
});

test("on a phone, text from traffic, files and URLs stays text and stays on the screen", async () => {
  const store = await openStore(scratch("text.db"), { create: true });
  const text = MARKUP + "w".repeat(150);
  store.saveIncidents([{ ...report({ kind: text, reasons: [text] }), seenBy: [text] }]);
  store.saveBlocks([block("2001:db8:aaaa:bbbb::/64", { reason: text, origin: text })]);
  store.saveStatus(status({ input: text, stopped: true }));
  const { page } = await open("text.db", { viewport: { width: 360, height: 740 }, hasTouch: true });
  const check = async (selector) => {
    await page.locator(selector, { hasText: MARKUP }).first().waitFor();
    expect(await page.locator("main :is(a:not([href^='#']), img)").count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  };
  await page.locator(".incidents button").tap();
  await check(".detail li");
  await page.getByRole("link", { name: "Incidents" }).tap();
  await check(".found li");
  await page.getByRole("link", { name: "Blocks" }).tap();
  await check(".blocks li");
  await page.getByRole("link", { name: "Capture" }).tap();
  await page.locator("[type=file]").setInputFiles({ name: text, mimeType: "text/html", buffer: Buffer.from(text) });
  await check("[role=alert]");
  await page.getByRole("link", { name: "URLs" }).tap();
  await page.getByRole("textbox").fill(`http://paypal.com.secure-login.example/${text}`);
  await page.getByRole("button", { name: "Check" }).tap();
  await check(".verdicts code");
});

test("a wrong file is explained, and a capture dropped anywhere is judged, in light and dark", async () => {
  const { page } = await open("drop.db");
  await page.getByText("No live data yet").waitFor();
  // Refused long before the browser has sent it all.
  writeFileSync(scratch("large.zip"), Buffer.alloc(1e8, "PK\x03\x04"));
  await page.getByRole("link", { name: "Judge a capture" }).click();
  await page.locator("[type=file]").setInputFiles(scratch("large.zip"));
  await page.getByText("it is a zip archive").waitFor();
  await page.getByRole("link", { name: "Overview" }).click();
  await drop(page, SAMPLE);
  await page.getByRole("button", { name: /^FTP guessing Would block/ }).click();
  expect(await page.getByRole("article").innerText()).toMatch(/logins refused.*198\.51\.100\.23/s);
  const redness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return page.evaluate(() => Number(getComputedStyle(document.documentElement).backgroundColor.match(/\d+/)[0]));
  };
  expect([(await redness("light")) > 200, (await redness("dark")) < 50]).toEqual([true, true]);
});

test("URL verdicts keep their lines, download as CSV that a spreadsheet cannot run, and go when the text changes", async () => {
  const { page } = await open("urls.db");
  await page.getByRole("link", { name: "URLs", exact: true }).click();
  const lines = [
    "# mine",
    "https://en.wikipedia.org/wiki/Weir",
    "",
    "=1+1",
    "See https://paypa1.example/login",
    "bit.ly/a1",
  ];
  await page.getByRole("textbox").fill(lines.join("\n"));
  await page.getByRole("button", { name: "Check" }).click();
  await page.getByText("2 blank or comment lines skipped").waitFor();
  expect(await page.locator(".verdicts > li").allInnerTexts()).toEqual(
    [/^Phishing.*Line 5/is, /^Review.*Line 6/is, /^Invalid.*Line 4/is, /^Not flagged.*Line 2/is].map((text) =>
      expect.stringMatching(text),
    ),
  );
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
  const rows = readFileSync(await download.path(), "utf8").split("\n");
  expect(rows.slice(1, 5).map((row) => row.split(",", 2).join())).toEqual([
    "2,not flagged",
    "4,invalid",
    "5,phishing",
    "6,review",
  ]);
  expect(rows[2]).toContain(",'=1+1,");
  await page.getByRole("textbox").fill("example.com");
  await page.locator(".verdicts").waitFor({ state: "detached" });
});
