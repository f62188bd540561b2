import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { openStore } from "../../src/respond/store/store.ts";
import { addAnnouncements } from "../../src/respond/upstream/announcements.ts";
import { serve } from "../support/console.ts";
import { jsonLines, ROOT, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();

test("an incident's page names owners, offers its packets, and withdraws its rule", async () => {
  const flags = ["--store", scratch("weir.db")];
  const geoip = ["--geoip", `${ROOT}/test/respond/fixtures/asn.mmdb`];
  const { stdout } = weir([
    "detect",
    `${ROOT}/samples/office.pcap.gz`,
    "--json",
    "--keep-packets",
    "50",
    ...geoip,
    ...flags,
  ]);
  const [id] = jsonLines(stdout)[0].alert.metadata.incident_id;
  const store = await openStore(scratch("weir.db"));
  const terms = { origin: "manual", incidentId: id, expires: Date.now() + 3_600_000 };
  addAnnouncements(store, [{ type: "blackhole", destination: "192.0.2.10" }], terms, {
    home: ["192.0.2.0/24"],
    most: 1,
  });
  store.close();
  const [server, browser] = await Promise.all([serve(flags), launchChromium()]);
  onTestFinished(() => Promise.all([server.child.kill(), browser.close()]));
  const page = await browser.newPage();
  await page.goto(server.link);
  await page.getByRole("link", { name: "Blocks" }).first().click();
  await page.getByText("Waiting for a BGP session").waitFor();
  await page.getByRole("link", { name: "Blackhole: discard all traffic to 192.0.2.10" }).click();
  await page.getByText("AS64496 Example Networks").waitFor();
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download 50 packets" }).click();
  const [sample, whole] = [readFileSync(await (await downloading).path()), scratch("whole.pcap")];
  weir(["incidents", "extract", id, "-o", whole, ...flags]);
  expect(sample.length).toBeGreaterThan(50 * 40);
  expect(readFileSync(whole).subarray(0, sample.length).equals(sample)).toBe(true);
  await page.getByRole("button", { name: /^Withdraw/ }).click();
  await page.getByText("Withdrawn").waitFor();
  expect(weir(["upstream", "list", ...flags]).stderr).toBe("No rules.\n");
});
