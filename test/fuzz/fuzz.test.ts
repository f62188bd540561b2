import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Fuzzer } from "./fuzzer.ts";

const SEED = 1;
const CASES = 120;
/** Fewer where a case is slow, and more where there are many seeds. */
const CASES_BY_TARGET = {
  csv: 80,
  arff: 40,
  "zeek-tables": 40,
  "traffic-models": 60,
  "phishing-models": 60,
  "table-models": 1500,
};
/** Inputs that once gave a fault. Each name starts with its target's. */
const FINDINGS = join(import.meta.dirname, "fixtures");

const fuzzer = await Fuzzer.start();
afterAll(() => fuzzer.stop());

test.each(fuzzer.targets)("mutated %s are read or refused", async (target) => {
  const [outcomes, cases] = [[], CASES_BY_TARGET[target] ?? CASES];
  for (let index = 0; index < cases; index++)
    outcomes.push({ index, ...(await fuzzer.run({ target, seed: SEED, index })) });
  expect(outcomes.filter(({ fault }) => fault)).toEqual([]);
  // Mutations that a reader nearly always refuses would test only its first check.
  expect(outcomes.filter(({ refusal }) => !refusal).length).toBeGreaterThan(cases / 20);
});

test.each(readdirSync(FINDINGS))("%s is read or refused", async (name) => {
  const { fault } = await fuzzer.run({ target: name.split(".")[0], file: join(FINDINGS, name) });
  expect(fault).toBeUndefined();
});
