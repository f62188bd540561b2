import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { currentLexicon } from "../../../src/phish/lexicon/current.ts";
import { tableSubjects } from "../../../src/phish/url-table.ts";
import { readTable } from "../../../src/table/read-table.ts";
import { scratchFolder } from "../../support/weir.ts";

const scratch = scratchFolder();

test("a table's pages are read through a link to its folder, but not through one that leaves it", async () => {
  mkdirSync(scratch("set"));
  symlinkSync(scratch("set"), scratch("alias"));
  for (const path of [scratch("private.html"), scratch("set", "own.html")]) writeFileSync(path, "<form></form>");
  symlinkSync(scratch("private.html"), scratch("set", "linked.html"));
  const read = async (page) => {
    writeFileSync(scratch("alias", "urls.csv"), `url,page\nhttps://a.example/,${page}\n`);
    const table = await readTable([scratch("alias", "urls.csv")]);
    return tableSubjects(table, { lexicon: currentLexicon(), readsPages: true }, {});
  };
  expect(await read("own.html")).toMatchObject([[{ page: { page_forms: 1 } }]]);
  await expect(read("linked.html")).rejects.toThrow("outside the table's folder");
});
