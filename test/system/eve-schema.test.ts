import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { jsonLines, ROOT, shared, weir } from "../support/weir.ts";

const BASELINES = join(ROOT, "test/run/baselines/fixtures");
// `.ci/run` takes it from Suricata's source.
const schema = JSON.parse(readFileSync(process.env.WEIR_EVE_SCHEMA, "utf8"));
const validate = new Ajv({ strict: false, validateSchema: false }).compile(schema);

function expectValid(records) {
  expect(records.length).toBeGreaterThan(0);
  for (const record of records) expect(validate(record) || validate.errors).toBe(true);
}

const stored = readdirSync(BASELINES)
  .filter((name) => name.endsWith(".detect.txt"))
  .flatMap((name) =>
    readFileSync(join(BASELINES, name), "utf8")
      .match(/^\{.*/gm)
      .map((line) => JSON.parse(line)),
  );

test("the baselines fit Suricata's schema, which does refuse an unknown key", () => {
  expectValid(stored);
  expect(validate({ ...stored[0], weir: 1 })).toBe(false);
});

test.each(["captures/attack", "traffic/server/acm-droplet"])("the records of %s fit Suricata's schema", (folder) => {
  expectValid(jsonLines(weir(["detect", "--json", "--home", "0.0.0.0/0", shared("data", folder)]).stdout));
});
