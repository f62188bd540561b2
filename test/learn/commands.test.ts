import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { weir } from "../support/weir.ts";
import { csv, tableFiles } from "../table/support.ts";

const { path, file } = tableFiles();
const row = (at) => [`10.0.0.${at}`, at % 5, at % 2 ? 900 + at : at, at % 2 ? "udp,flood" : "tcp,normal"];
const content = csv("src_ip,noise,packets,proto,label", 120, row);
const table = file(content);
const unlabelled = file("Proto;Packets;Noise\nudp;950;1\ntcp;4;\nsctp;7;2\n");

function train(name, ...flags) {
  const run = weir(["train", table, "-o", path(name), "--json", ...flags]);
  expect(run.status, run.stderr).toBe(0);
  return { ...JSON.parse(run.stdout), stderr: run.stderr };
}

const predictions = (name) =>
  weir(["predict", path(name), unlabelled])
    .stdout.trim()
    .split("\n");

test("train, inspect and predict", () => {
  expect(train("a.weir").stderr).toContain('"src_ip" (addresses)');
  expect(weir(["inspect", path("a.weir")]).stdout).toMatch(/Model +boosting.*Classes +flood, normal/s);
  const [header, ...rows] = predictions("a.weir");
  expect([header, rows.length]).toEqual(["prediction,score", 3]);
  expect(rows.slice(0, 2).join(" ")).toMatch(/^flood,(0\.9\d*|1) normal,(0\.9\d*|1)$/);
});

test("the seed alone decides the model's bytes", () => {
  const bytes = (seed, threads) => {
    train("b.weir", "--learner", "forest", "--set", "trees=8", "--seed", seed, "--threads", threads);
    return readFileSync(path("b.weir"));
  };
  expect(bytes("3", "1").equals(bytes("3", "3"))).toBe(true);
});

test("a model with selection asks only for the chosen columns", () => {
  const { columns } = train("c.weir", "--select", "fcbf", "--binary", "--balance", "oversample");
  expect(columns.map(({ name }) => name)).not.toContain("noise");
  expect(predictions("c.weir")[1]).toMatch(/^attack,/);
});

test("a model with kernel PCA predicts from the original columns", () => {
  train("d.weir", "--kernel-pca", "3");
  expect(predictions("d.weir")[1]).toMatch(/^flood,/);
});

test("help lists each learner's settings", () => {
  expect(weir(["train", "--help"]).stdout).toMatch(/forest: .*\n +trees=100/);
});

test.each([
  [["--learner", "tree"], /choose from .*forest/],
  [["--set", "tres=5"], /no setting "tres"/],
  [["--seed", "x"], /whole number/],
  [["-o", path()], /is a folder/],
  [[path(), "-o", unlabelled], /also an input/],
  [["-o", table], /also an input/],
  [["-o", path("absent", "m.weir")], /cannot write/],
])("a wrong call %j writes nothing", (flags, message) => {
  const run = weir(["train", table, "-o", path("wrong.weir"), ...flags]);
  expect([run.status, existsSync(path("wrong.weir")), readFileSync(table, "utf8")]).toEqual([2, false, content]);
  expect(run.stderr).toMatch(message);
});
