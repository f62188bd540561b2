import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { scratchFolder, weir } from "../../support/weir.ts";
import { writeBaselineInputs } from "./inputs.ts";

// `npm run baselines` rewrites the stored files. Read their diff before you commit it.

const inputs = writeBaselineInputs(scratchFolder());
const SHOWN_ROWS = 8;

function run(args) {
  const { status, stdout, stderr } = weir(args);
  expect(status, stderr).toBe(0);
  return { stdout, stderr };
}

/** A few rows to read when it differs, and a digest that covers the rest. */
function abridged(text) {
  const [header, ...rows] = text.trimEnd().split("\n");
  const shown = rows.filter((_, at) => at % Math.ceil(rows.length / SHOWN_ROWS) === 0);
  return [`${rows.length} rows, SHA-256 ${createHash("sha256").update(text).digest("hex")}`, header, ...shown, ""];
}

test.each(Object.keys(inputs))("weir detect gives the stored records and notices for %s", async (name) => {
  const { stdout, stderr } = run(["detect", "--json", inputs[name]]);
  await expect(stdout + stderr).toMatchFileSnapshot(`fixtures/${name}.detect.txt`);
});

test.each([
  ...Object.keys(inputs).flatMap((name) => ["weir", "host-windows"].map((profile) => [name, profile])),
  ...["cic-2017", "cic-v4", "cic-corrected"].map((profile) => ["sample", profile]),
])("weir flows gives the stored rows for %s with the profile %s", async (name, profile) => {
  const { stdout, stderr } = run(["flows", "--profile", profile, inputs[name]]);
  await expect(abridged(stdout).join("\n") + stderr).toMatchFileSnapshot(`fixtures/${name}.${profile}.txt`);
});
