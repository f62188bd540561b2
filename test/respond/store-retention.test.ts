import Connection from "libsql";
import { expect, test } from "vitest";
import { MIGRATIONS } from "../../src/respond/store/migrations.ts";
import { openStore } from "../../src/respond/store/store.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();

test("a store from before the table of retention takes the longest that its detectors stated", async () => {
  const version = MIGRATIONS.findIndex((step) => step.includes("CREATE TABLE retention"));
  const old = new Connection(scratch("old.db"));
  old.exec(MIGRATIONS.slice(0, version).join("\n"));
  old.exec(`PRAGMA application_id = ${Buffer.from("weir").readInt32BE()}; PRAGMA user_version = ${version};
    INSERT INTO detectors VALUES ('a', 0, '{"retentionSeconds":90}'), ('b', 0, '{}'), ('c', 0, 'damaged');`);
  old.close();
  const store = await openStore(scratch("old.db"));
  expect(store.retentionSeconds).toBe(90);
  store.close();
});
