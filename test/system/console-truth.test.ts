import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { block, report, source } from "../respond/support.ts";
import { status } from "../support/console.ts";
import { exported, T0 } from "../support/records.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { shared, WEIR, weir } from "../support/weir.ts";
import { drop, open, scratch } from "./console-page.ts";

// What the console says must be so. Each test sets up a case in which that is easy to get wrong.

const ADDRESS = "203.0.113.5";
const create = (name) => openStore(scratch(name), { create: true });
const see = (page, text) => page.getByText(text).first().waitFor();
const tab = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
const figure = (page, label) => page.locator(".figures > div", { hasText: label });
const toast = (page, text) => page.locator(".toast", { hasText: text }).waitFor();
const polls = async (page, route) => {
  for (const _ of [1, 2]) await page.waitForResponse(route);
};

/** A detector in a network namespace of its own, so that it has a firewall of its own. */
function startDetector(args, env = {}) {
  const child = spawn("unshare", ["--net", process.execPath, WEIR, "detect", ...args], {
    env: { ...process.env, ...env },
    stdio: "ignore",
  });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

function emptyLog(name, header = "") {
  writeFileSync(scratch(name), header);
  return scratch(name);
}

function every(milliseconds, work) {
  const timer = setInterval(work, milliseconds);
  onTestFinished(() => clearInterval(timer));
}

/** One small exchange of ten packets, as a line of Zeek's. */
const visit = (seconds, n) =>
  `${JSON.stringify({
    ...{ ts: seconds, uid: `C${n}`, "id.orig_h": `198.51.100.${1 + (n % 200)}`, "id.orig_p": 20_000 + (n % 40_000) },
    ...{
      "id.resp_h": "192.0.2.10",
      "id.resp_p": 443,
      proto: "tcp",
      duration: 0.01,
      conn_state: "SF",
      history: "ShADadFf",
    },
    ...{ orig_bytes: 300, resp_bytes: 900, orig_pkts: 5, orig_ip_bytes: 500, resp_pkts: 5, resp_ip_bytes: 1100 },
  })}\n`;

test("a followed log shows its rate at the default delay, and the chart ends in no drop", async () => {
  const log = emptyLog("steady.log");
  // Ten a second, by their own times, however late the timer is.
  let next = Math.floor(Date.now() / 100) - 600;
  every(100, () => {
    for (; next < Date.now() / 100 - 1; next++) appendFileSync(log, visit(next / 10 + 0.01, next));
  });
  const { page } = await open("steady.db");
  startDetector(["--follow", log, "--store", scratch("steady.db")]);
  await figure(page, /Traffic now.*\D100 packets\/s, as of 2\d s ago/).waitFor();
  await page.locator('[aria-valuetext*=": 100 packets/s"]').waitFor();
});

test.each([
  ["203.0.113.0/24", ADDRESS],
  ["2001:db8:1:2::/64", "2001:db8:1:2::7"],
])("the block on %s is found by %s, and its incident says so", async (range, address) => {
  const name = `${address}.db`;
  const store = await create(name);
  store.saveIncidents([report({ sources: [source(address)] }, { block: [range.includes(":") ? range : address] })]);
  store.saveBlocks([block(range), block("203.0.114.0/24")]);
  const { page } = await open(name);
  await page.locator(".outcome", { hasText: /^Blocked/ }).waitFor();
  expect(await page.locator("main").innerText()).not.toContain("Would block");
  await tab(page, "Blocks");
  await page.getByLabel("Search blocks").fill(address);
  await page.getByRole("heading", { name: "Blocks in force 1" }).waitFor();
  expect(await page.locator(".blocks code").allInnerTexts()).toEqual([range]);
});

test("an unblocked address is still blocked while a wider block covers it, or while nft refuses", async () => {
  const store = await create("refused.db");
  store.saveBlocks([block("203.0.113.0/24"), block(ADDRESS), block("198.51.100.7")]);
  const script = `#!/bin/sh\n[ -e ${scratch("refuse")} ] && { echo "Error: out of order" >&2; exit 1; }\nexec nft "$@"\n`;
  writeFileSync(scratch("nft"), script, { mode: 0o755 });
  const { pid } = startDetector(["--follow", emptyLog("idle.log"), "--block", "--store", scratch("refused.db")], {
    WEIR_NFT: scratch("nft"),
  });
  const firewall = () =>
    spawnSync("nsenter", ["-t", `${pid}`, "-n", "nft", "list", "ruleset"], { encoding: "utf8" }).stdout;
  const { page } = await open("refused.db");
  await page.getByText("Live", { exact: true }).waitFor();
  await tab(page, "Blocks");
  await page.getByLabel(`Unblock ${ADDRESS}`).click();
  await toast(page, "still blocked, by the block on 203.0.113.0/24");

  writeFileSync(scratch("refuse"), "");
  await page.getByLabel("Unblock 198.51.100.7").click();
  await toast(page, /198.51.100.7 is still blocked, since the firewall refuses changes: .*out of order/);
  await page.mouse.move(0, 0);
  await page.locator(".blocks li", { hasText: /198.51.100.7.*Still blocked/ }).waitFor();
  expect(firewall()).toContain("198.51.100.7");
  rmSync(scratch("refuse"));
  await toast(page, "Unblocked 198.51.100.7.");
  expect(firewall()).not.toContain("198.51.100.7");
});

test("an incident whose only source is unblocked has no badge", async () => {
  const store = await create("badge.db");
  store.saveIncidents([report({ state: "closed" }, { block: [ADDRESS], enforced: true })]);
  store.saveBlocks([block(ADDRESS, { incidentId: "a1" })]);
  const { page } = await open("badge.db");
  await page.locator(".badge", { hasText: "Blocked" }).waitFor();
  await page.getByLabel(`Unblock ${ADDRESS}`).click();
  await see(page, "Block removed");
  expect(await page.locator(".incidents .badge").count()).toBe(0);
});

test("rows stay put under the pointer while blocks come and go", async () => {
  const store = await create("rows.db");
  store.saveBlocks([
    block("203.0.113.1", { created: 3 }),
    block(ADDRESS, { created: 2 }),
    block("203.0.113.9", { created: 1 }),
  ]);
  const { page } = await open("rows.db");
  await tab(page, "Blocks");
  await page.getByLabel(`Unblock ${ADDRESS}`).hover();
  store.saveBlocks([block("198.51.100.1"), block("198.51.100.2"), block("203.0.113.1", { expires: 1 })]);
  await page.getByRole("heading", { name: "Blocks in force 4" }).waitFor();
  await page.mouse.down();
  await page.mouse.up();
  await toast(page, `block on ${ADDRESS}.`);
  expect(
    store
      .blocks()
      .map(({ address }) => address)
      .sort(),
  ).toEqual(["198.51.100.1", "198.51.100.2", "203.0.113.9"]);
  await page.mouse.move(0, 0);
  await page.getByLabel("Unblock 198.51.100.2").waitFor();
});

test("the command that is suggested when no detector runs works as it stands", async () => {
  const name = "it's here.db";
  const store = await create(name);
  store.saveBlocks([block(ADDRESS), block("203.0.113.9")]);
  const { page } = await open(name);
  await tab(page, "Blocks");
  await page.getByLabel(`Unblock ${ADDRESS}`).click();
  const script = `sudo() { shift; "$NODE" "$WEIR" "$@"; }; ${await page.locator(".toast code").innerText()} >/dev/null && nft list ruleset`;
  const ran = spawnSync("unshare", ["--net", "sh", "-c", script], {
    env: { ...process.env, NODE: process.execPath, WEIR },
    encoding: "utf8",
  });
  expect(ran).toMatchObject({ status: 0, stdout: expect.stringContaining("203.0.113.9") });
  expect(ran.stdout).not.toContain(ADDRESS);
});

test("Undo can be tried again after a failure, and a double click restores the block once, with its first time", async () => {
  const store = await create("undo.db");
  const original = block(ADDRESS, { created: Date.UTC(2026, 0, 2) });
  store.saveBlocks([original]);
  every(1000, () => store.saveStatus(status({ machine: "edge", firewall: { table: "weir", revision: 99 } })));
  const { page } = await open("undo.db");
  await tab(page, "Blocks");
  await page.getByLabel(`Unblock ${ADDRESS}`).click();
  await page.route(/restore/, (route) => route.abort(), { times: 1 });
  await page.getByRole("button", { name: "Undo" }).click();
  await toast(page, "does not answer");
  await page.getByRole("button", { name: "Undo" }).dblclick();
  await toast(page, `Blocked ${ADDRESS} again.`);
  await polls(page, /overview/);
  expect(await page.locator(".toast").innerText()).toContain(`Blocked ${ADDRESS} again.`);
  expect(store.blocks()).toEqual([original]);
});

test("a server that is stopped is not called live", async () => {
  const store = await create("stopped.db");
  every(1000, () => store.saveStatus(status()));
  const { page, server } = await open("stopped.db");
  const live = page.getByText("Live", { exact: true });
  await live.waitFor();
  server.child.kill("SIGSTOP");
  await page.getByText("Not updating").waitFor({ timeout: 45_000 });
  server.child.kill("SIGCONT");
  await live.waitFor();
});

test.each([
  ["another log", "other.log", /Detector not responding:.*auth.log/],
  ["the same log, emptied", "auth.log", /Detector died and was started again:.*auth.log/],
])(
  "a killed detector's incident is unfinished, and its death is in view, after one starts on %s",
  async (_, next, warning) => {
    const name = `killed-${next}.db`;
    const [log, store] = [emptyLog("auth.log"), ["--store", scratch(name)]];
    const first = startDetector(["--follow", log, ...store]);
    const { page } = await open(name, { viewport: { width: 1280, height: 600 } });
    await page.getByText("Live", { exact: true }).waitFor();
    for (let n = 0; n < 40; n++) {
      appendFileSync(
        log,
        `${new Date().toISOString()} server sshd[${n + 1}]: Failed password for root from ${ADDRESS} port ${40_000 + n} ssh2\n`,
      );
    }
    await page.locator(".badge", { hasText: "Open" }).waitFor();
    await see(page, "These logs count no packets");
    first.kill("SIGKILL");
    await once(first, "exit");
    await see(page, "No detector");
    startDetector(["--follow", emptyLog(next), ...store]);
    await page.getByText("Live", { exact: true }).waitFor();
    expect(await page.locator(".incidents .badge").allInnerTexts()).toContain("Unfinished");
    expect(await figure(page, "Open incidents").locator(".value").innerText()).toBe("0");
    const { y, height } = await page.getByRole("alert").filter({ hasText: warning }).boundingBox();
    expect(y + height).toBeLessThan(300);
  },
);

test("a stored log of two hours shows its attack at minute 10, and no period denies it", async () => {
  const scan = exported(traffic(textbook["port-scan"](ADDRESS), "192.0.2.10", { seconds: 2 }), "zeek", T0 + 600);
  writeFileSync(scratch("scan.log"), ZEEK_HEADER + scan.map(zeekLine).join(""));
  writeFileSync(scratch("hours.log"), Array.from({ length: 720 }, (_, n) => visit(T0 + 10 * n, n)).join(""));
  weir(["detect", scratch("scan.log"), scratch("hours.log"), "--store", scratch("hours.db")]);
  const { page } = await open("hours.db");
  await page.getByRole("article", { name: "Port scan" }).waitFor();
  await page.getByRole("button", { name: "15m" }).click();
  await see(page, "The store holds 1 incident from other times");
});

test("the chart moves to a chosen incident, which stays chosen; and every incident has a mark", async () => {
  const store = await create("old.db");
  const at = (id, seconds, kind) =>
    report({ id, kind, state: "closed", start: (T0 + seconds) * 1e6, end: (T0 + seconds + 5) * 1e6 });
  store.saveIncidents([at("old", 0, "port-scan"), at("new", 5 * 86_400, "syn-flood")]);
  const { page } = await open("old.db");
  await page.locator(".incidents button", { hasText: "Port scan" }).click();
  const moved = page.locator('[aria-valuetext^="2026-01-01 00:07"]');
  await moved.waitFor();
  store.saveIncidents(Array.from({ length: 50 }, (_, n) => at(`${n}`, 6 * 86_400 + 600 * n, "udp-flood")));
  await page.getByRole("heading", { name: "Incidents 52" }).waitFor();
  for (const step of [() => polls(page, /overview/), () => page.reload()]) {
    await step();
    await moved.waitFor();
    expect(await page.locator("[aria-expanded=true] strong").innerText()).toBe("Port scan");
  }
  await page.getByRole("button", { name: "All", exact: true }).click();
  await see(page, "Showing 50 of 52");
  await page.getByTitle("SYN flood").click();
  await page.getByRole("article", { name: "SYN flood" }).waitFor();
});

test("an upload shows its true start and length", async () => {
  const brief = traffic(textbook["udp-flood"](), "192.0.2.10", { seconds: 1 }).slice(0, 11);
  writeFileSync(
    scratch("brief.pcap"),
    toCapture(
      brief.map((packet, n) => ({ ...packet, time: 0.5 + n / 50 })),
      { start: T0 },
    ),
  );
  const { page } = await open("upload.db");
  await see(page, "No live data yet");
  await drop(page, shared("data/captures/benign/ndpi_stun_google_meet.pcapng"));
  await figure(page, /113 days.*From 2023-06-25 09:23:22/).waitFor();
  await drop(page, scratch("brief.pcap"));
  await figure(page, /200 ms.*From 2026-01-01 00:00:00/).waitFor();
});

test("a dropped folder is called one, and an upload starts after another is cancelled", async () => {
  mkdirSync(scratch("captures"));
  const small = writeCapture(
    scratch("captures", "scan.pcap"),
    traffic(textbook["port-scan"](), "192.0.2.10", { seconds: 2 }),
  );
  const flood = toCapture(traffic(textbook["syn-flood"](), "192.0.2.10", { seconds: 5 }));
  writeFileSync(scratch("large.pcap"), Buffer.concat([flood, ...Array(100).fill(flood.subarray(24))]));
  const { page, server } = await open("cancel.db");
  await see(page, "No live data yet");
  await drop(page, scratch("captures"));
  await see(page, "captures is a folder");
  await drop(page, scratch("large.pcap"));
  // With its reader held, the server cannot come to the end of what was sent, where it would learn of the cancelling.
  const reader = () => Number(spawnSync("pgrep", ["-P", `${server.child.pid}`]).stdout);
  await expect.poll(reader, { timeout: 60_000 }).toBeGreaterThan(0);
  process.kill(reader(), "SIGSTOP");
  await page.getByRole("button", { name: "Cancel" }).click();
  await drop(page, small);
  await page.getByRole("article", { name: "Port scan" }).waitFor();
});
