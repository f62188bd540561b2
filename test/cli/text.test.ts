import { readFileSync, writeFileSync } from "node:fs";
import { parseHTML } from "linkedom";
import { beforeAll, expect, test } from "vitest";
import { checkShown } from "../fuzz/oracle.ts";
import { storedFile } from "../model/stored/format-1.ts";
import { ROOT, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
/** A formula, markup and two ways to steer a terminal, with a word to find it by. */
const hostile = (word) => `=${word}(1)</svg><img src=x onerror=a()>\x1b[2J\x9b2J`;
const [TABLE, MODEL, RULES] = ["table\x1b[2J.csv", "model.weir", "rules.csv"].map((name) => scratch(name));
const MARK = /HOSTILE/;

beforeAll(() => {
  const rows = readFileSync(storedFile("rows.csv"), "utf8");
  writeFileSync(
    TABLE,
    rows.replace(/packets|udp|flood/g, (word) => hostile(`HOSTILE${word}`)),
  );
  writeFileSync(RULES, `label,protocol\n${hostile("HOSTILE")},tcp\n`);
  expect(weir(["train", TABLE, "-o", MODEL, "--learner", "forest"]).status).toBe(0);
});

const predict = ["predict", MODEL, TABLE, "--probabilities"];
const flows = ["flows", `${ROOT}/samples/office.pcap.gz`, "--labels", RULES];
const REPORTING = { evaluate: ["evaluate", MODEL, TABLE], compare: ["compare", TABLE, "--learners", "knn,forest"] };
const COMMANDS = {
  ...{ "inspect of a table": ["inspect", TABLE], "inspect of a model": ["inspect", MODEL], predict, flows },
  ...{ select: ["select", TABLE, "--method", "fisher"], phish: ["phish", `a.example/${hostile("HOSTILE")}`] },
  ...REPORTING,
};

test.each(Object.entries(COMMANDS))("%s shows text from its input without steering the terminal", (_, args) => {
  const outputs = [[], ["--json"]].map((flags) => {
    const { status, stdout, stderr } = weir([...args, ...flags]);
    expect(status).toBe(0);
    checkShown(stdout + stderr);
    return stdout;
  });
  expect(outputs.some((output) => MARK.test(output))).toBe(true);
});

test.each(Object.entries({ predict, flows }))("%s starts no cell of its CSV like a formula", (_, args) => {
  const { stdout } = weir(args);
  expect(MARK.test(stdout)).toBe(true);
  expect(stdout.match(/(^|,)"?=.{0,20}/m)).toBeNull();
});

test.each(Object.entries(REPORTING))("the page of %s holds the text and none of its markup", (_, args) => {
  weir([...args, "--report", scratch("report.html")]);
  const { document } = parseHTML(readFileSync(scratch("report.html"), "utf8"));
  expect(document.body.textContent).toContain("<img src=x");
  expect([...document.querySelectorAll("img, [onerror]")]).toHaveLength(0);
});
