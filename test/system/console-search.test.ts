import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ignoreRules, openStore } from "weir-ids";
import { block, report } from "../respond/support.ts";
import { ROOT, weir } from "../support/weir.ts";
import { open, scratch } from "./console-page.ts";

const results = (page, count) => page.getByRole("heading", { name: `Results ${count}` }).waitFor();

test("a search and each page that it leads to survive a reload and Back, and it exports as the command does", async () => {
  const store = ["--store", scratch("search.db")];
  weir(["detect", join(ROOT, "samples/office.pcap.gz"), ...store]);
  const { page } = await open("search.db");
  await page.getByRole("link", { name: "Incidents" }).click();
  await results(page, 3);
  await page.getByLabel("Source").fill("198.51.100");
  await page.keyboard.press("Enter");
  await page.getByText('"198.51.100" is not an address or range').waitFor();
  expect(await page.locator(".found li").count()).toBe(0);
  await page.getByLabel("Source").fill("198.51.100.0/24");
  await page.getByLabel("Kind").selectOption("password-guessing");
  await page.getByRole("button", { name: "Search" }).click();
  await results(page, 1);
  for (const [title, flag] of [
    ["CSV", "--csv"],
    ["EVE", "--json"],
  ]) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: `Export ${title}` }).click(),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toBe(
      weir(["incidents", "list", "--kind", "password-guessing", flag, ...store]).stdout,
    );
  }
  await page.getByRole("link", { name: /FTP guessing/ }).click();
  await page.reload();
  await page.getByRole("link", { name: "192.0.2.10:21" }).click();
  await page.reload();
  await page.getByRole("heading", { name: "Incidents against it 3" }).waitFor();
  await page.goBack();
  await page.getByRole("article", { name: "FTP guessing" }).waitFor();
  await page.goBack();
  await results(page, 1);
  expect([await page.getByLabel("Source").inputValue(), await page.getByLabel("Kind").inputValue()]).toEqual([
    "198.51.100.0/24",
    "password-guessing",
  ]);
});

test("a block leads to its incident, where a false alarm lifts it and offers a rule", async () => {
  const store = await openStore(scratch("mark.db"), { create: true });
  store.saveIncidents([report({ state: "closed" }, { block: ["203.0.113.5"], enforced: true })]);
  store.saveBlocks([block("203.0.113.5", { incidentId: "a1", reason: "HTTP flood against 192.0.2.10" })]);
  const { page } = await open("mark.db");
  await page.getByRole("link", { name: "Blocks" }).click();
  await page.getByRole("link", { name: "HTTP flood against" }).click();
  await page.getByRole("button", { name: "False alarm" }).click();
  await page.getByText("Block removed").waitFor();
  expect(store.blocks()).toEqual([]);
  await page.getByLabel("For", { exact: true }).selectOption("7d");
  await page.getByRole("button", { name: "Add rule" }).click();
  await page.getByRole("form", { name: "Offered rule" }).waitFor({ state: "detached" });
  const [rule] = ignoreRules(store);
  expect(rule).toMatchObject({
    source: ["203.0.113.5"],
    target: ["192.0.2.10"],
    kind: ["http-flood"],
    expires: rule.created + 7 * 86_400_000,
  });

  await page.getByRole("link", { name: "Rules" }).click();
  await page.getByRole("button", { name: "Remove rule 1" }).click();
  await page.getByText("No rules").waitFor();
  await page.getByRole("button", { name: "Add rule" }).click();
  await page.getByText("that rule would silence everything").waitFor();
  await page.getByLabel("Name").fill("example.org");
  await page.getByRole("button", { name: "Add rule" }).click();
  await page.getByText("Rule 2 has hidden 0 incidents").waitFor();
  expect(ignoreRules(store)).toMatchObject([{ name: ["example.org"] }]);
});
