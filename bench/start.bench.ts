import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./support/inputs.ts";
import { libraryCommand, measure, weirCommand } from "./support/measure.ts";

const folder = mkdtempSync(join(tmpdir(), "weir-start-"));
const [capture, rules] = ["office.pcap.gz", "office-labels.csv"].map((name) => join(ROOT, "samples", name));
const [table, model, site, onnx] = ["flows.csv", "flows.weir", "site.weir", "flows.onnx"].map((name) =>
  join(folder, name),
);

/** On the sample, in an order in which each finds the files that it needs. */
const COMMANDS = {
  "node, doing nothing": [process.execPath, "-e", "0"],
  "importing the library": libraryCommand(""),
  "--help": weirCommand("--help"),
  detect: weirCommand("detect", capture),
  calibrate: weirCommand("calibrate", capture, "-o", site),
  "inspect, capture": weirCommand("inspect", capture),
  flows: weirCommand("flows", capture, "--labels", rules, "-o", table),
  "inspect, table": weirCommand("inspect", table),
  select: weirCommand("select", table, "--method", "fisher"),
  train: weirCommand("train", table, "-o", model),
  "inspect, model": weirCommand("inspect", model),
  predict: weirCommand("predict", model, table),
  evaluate: weirCommand("evaluate", model, table),
  compare: weirCommand("compare", table, "--learners", "forest,boosting"),
  export: weirCommand("export", model, "-o", onnx),
  phish: weirCommand("phish", "https://shop.example/basket"),
};

try {
  console.table(
    Object.entries(COMMANDS).map(([command, args]) => {
      const { seconds, megabytes } = measure(args, 11);
      return { command, ms: Math.round(1000 * seconds), MB: Math.round(megabytes) };
    }),
  );
} finally {
  rmSync(folder, { recursive: true });
}
