import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { parseHTML } from "linkedom";
import { beforeAll, expect, test } from "vitest";
import { Random } from "weir-ids";
import { jsonLines, scratchFolder, WEIR, weir } from "../support/weir.ts";

const path = scratchFolder();
const HOSTILE = "<img src=x onerror=a()></svg>";
const CENTRES = { normal: [0, 0], flood: [9, 0], [HOSTILE]: [0, 9], worm: [18, 0] };

function rowsOf(labels, count, seed) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, row) => {
    const label = labels[row % labels.length];
    return [...CENTRES[label].map((centre) => (centre + random.normal()).toFixed(4)), label].join();
  });
}

function save(name, rows) {
  writeFileSync(path(name), [`rate,${HOSTILE},label`, ...rows].join("\n"));
}

function json(...args) {
  const { stdout, stderr, status } = weir([...args, "--json"]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(() => {
  const training = rowsOf(["normal", "flood", HOSTILE], 150, 1);
  save("train.csv", training);
  save("test.csv", [...rowsOf(["normal", "flood", HOSTILE, "worm"], 40, 2), ...training.slice(0, 6)]);
  for (const learner of ["mlp", "forest"])
    json("train", path("train.csv"), "-o", path(`${learner}.weir`), "--learner", learner);
}, 60_000);

test("evaluate counts rows that were in training, and a class that the model never saw as wrong but detected", () => {
  const result = json("evaluate", path("forest.weir"), path("test.csv"));
  expect(result).toMatchObject({ rows: 46, seenInTraining: { rows: 6, exact: true }, unseenClasses: ["worm"] });
  expect(result.accuracy).toBeCloseTo(36 / 46);
  expect(result.perClass.at(-1)).toMatchObject({ name: "worm", rows: 10, recall: 0, flagged: 1 });
  expect(result.detection).toMatchObject({ detectionRate: 1, falseAlarmRate: 0 });
  expect(json("evaluate", path("forest.weir"), path("test.csv"), "--binary").accuracy).toBe(1);
  const { stdout } = weir(["evaluate", path("forest.weir"), path("test.csv")]);
  expect(stdout).toContain("6 of the 46 test rows (13.04%) were in training");
  expect(stdout).toContain('never saw: "worm"');
});

test.each([
  ["evaluate", [path("forest.weir"), path("test.csv")], ["Confusion matrix", "Feature importance"]],
  ["evaluate", [path("mlp.weir"), path("test.csv")], ["History: training loss"]],
  [
    "compare",
    [path("train.csv"), "--learners", "forest,mlp(epochs=5)", "--grid", "trees=2,6", "--folds", "2"],
    ["MCC in each split", "MCC against trees", "mlp epochs=5: training loss"],
  ],
])("%s --report writes a page that loads nothing and keeps the data's text as text", (command, args, plots) => {
  expect(weir([command, ...args, "--report", path("page.html")]).status).toBe(0);
  const html = readFileSync(path("page.html"), "utf8");
  const { document } = parseHTML(html);
  const captions = [...document.querySelectorAll("figcaption")].map((caption) => caption.textContent);
  expect(captions).toEqual(expect.arrayContaining(["ROC curve", "Precision-recall curve", ...plots]));
  expect([...document.querySelectorAll("script, img, link, [src], [href], [onerror]")]).toHaveLength(0);
  expect(document.body.textContent).toContain(HOSTILE);
  expect(html).not.toMatch(/NaN|undefined/);
});

test("--export writes each table as CSV and LaTeX and each plot as SVG, with the data's text as text", () => {
  const flags = ["--learners", "forest(trees=5),logistic", "--folds", "2", "--export", path("paper")];
  const { entries } = json("compare", path("train.csv"), ...flags);
  const files = readdirSync(path("paper"));
  const read = (ending) =>
    files.filter((name) => name.endsWith(ending)).map((name) => readFileSync(path("paper", name), "utf8"));
  expect(read(".tex")).toHaveLength(read(".csv").length);
  const [head, first] = readFileSync(path("paper/results.csv"), "utf8")
    .split("\n", 2)
    .map((line) => line.split(","));
  expect(Number(first[head.indexOf("MCC")])).toBeCloseTo(entries[0].estimates.mcc.value, 3);
  expect(read(".tex").join()).toContain("\\textless{}img src=x");
  expect(read(".svg").length).toBeGreaterThan(3);
  for (const svg of read(".svg")) {
    expect(svg).toMatch(/^<svg [^>]*xmlns=/);
    expect(svg).not.toMatch(/<img|NaN|var\(--/);
  }
});

test.each(["forest", "mlp"])("explain gives parts that add up to the probability that %s gives", (learner) => {
  const flags = ["--class", "flood", "--rows", "9", "--keep", "label", "--json", "--report", path("why.html")];
  const { stdout, stderr } = weir(["explain", path(`${learner}.weir`), path("test.csv"), ...flags]);
  const predictions = jsonLines(
    weir(["predict", path(`${learner}.weir`), path("test.csv"), "--probabilities", "--json"]).stdout,
  );
  expect(stderr).toContain(learner === "forest" ? "exact SHAP" : "estimated from 16 orders");
  expect(jsonLines(stdout)).toHaveLength(9);
  for (const row of jsonLines(stdout)) {
    expect(row).toMatchObject({ class: "flood", label: expect.any(String) });
    expect(row.base + row.rate + row[HOSTILE]).toBeCloseTo(predictions[row.row - 1].p_flood, 3);
  }
  const { document } = parseHTML(readFileSync(path("why.html"), "utf8"));
  expect([document.querySelectorAll("figure svg").length, document.querySelector("img")]).toEqual([2, null]);
});

test("compare gives each learner the settings that it has, a row for each grid point, and a baseline", () => {
  const flags = [
    "--learners",
    "forest,boosting(depth=2)",
    "--grid",
    "depth=1,4",
    "--set",
    "trees=5",
    "--set",
    "rounds=9",
  ];
  const { entries, baseline, splits } = json("compare", path("train.csv"), ...flags);
  expect(entries.map(({ name }) => name)).toEqual(["forest depth=1", "forest depth=4", "boosting depth=2"]);
  expect(splits.map(({ testRows }) => testRows)).toEqual([30, 30, 30, 30, 30]);
  expect(entries[1].figures.accuracy.values).toHaveLength(5);
  expect(entries[1].figures.accuracy.mean).toBeGreaterThan(0.95);
  expect(baseline.figures.accuracy.mean).toBeCloseTo(1 / 3);
});

test.each([
  [["--grid", "tres=1,2"], 'setting "tres"'],
  [["--learners", "forest", "--grid", "trees=5,many"], 'not "many"'],
  [["--learners", "forrest"], 'no learner "forrest"'],
  [["--split", "grouped"], "needs --by"],
  [["--split", "grouped", "--by", "label"], "too few distinct rows or groups"],
  [["--report", path("train.csv")], "is also an input"],
])("compare %j is refused", (flags, message) => {
  const { status, stderr } = weir(["compare", path("train.csv"), ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("Ctrl-C ends a comparison quietly and leaves no report", async () => {
  const flags = ["--repeats", "100", "--set", "rounds=5000", "--report", path("stopped.html")];
  // The notice about the address shows that the work has begun.
  const rows = rowsOf(["normal", "flood"], 150, 1).map((row) => `10.0.0.1,${row}`);
  writeFileSync(path("hosts.csv"), ["src_ip,rate,size,label", ...rows].join("\n"));
  const child = spawn(process.execPath, [WEIR, "compare", path("hosts.csv"), ...flags]);
  await once(child.stderr, "data");
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([130, null]);
  expect(existsSync(path("stopped.html"))).toBe(false);
});
