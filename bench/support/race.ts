import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { encodeTable, findColumn, loadModel, predictTable, readTable, scoreLabels } from "weir-ids";
import { benchmarkSplit } from "./inputs.ts";
import { measure, type PeerResult, weirCommand } from "./measure.ts";

export interface OwnResult {
  /** The whole `weir train` process. */
  seconds: number;
  /** The first prediction of a loaded model on the encoded test rows, which is what the peers time. */
  predictSeconds: number;
  mcc: number;
}

async function testModel(path: string, testPath: string): Promise<Omit<OwnResult, "seconds">> {
  const [model, table] = [await loadModel(path), await readTable(testPath)];
  const features = encodeTable(model.columns, table);
  const start = performance.now();
  model.predictor.predict(features);
  const predictSeconds = (performance.now() - start) / 1000;
  const label = findColumn(table, "label");
  if (label?.type !== "text") throw new Error(`${testPath} has no label`);
  const classes = [...new Set([...model.classes, ...label.levels])];
  const labels = label.codes.map((code) => classes.indexOf(label.levels[code]));
  const { mcc } = scoreLabels({ labels, classCount: classes.length }, predictTable(model, table).predicted);
  return { predictSeconds, mcc };
}

/** Trains on a split, or on its first `rows` rows, with the given flags, and scores the model on the test part. */
export async function runWeir(split: string, flags: string[], rows?: number): Promise<OwnResult> {
  const prefix = await benchmarkSplit(split);
  const folder = mkdtempSync(join(tmpdir(), "weir-race-"));
  const [model, head] = [join(folder, "model.weir"), join(folder, "train.csv")];
  try {
    if (rows)
      writeFileSync(
        head,
        readFileSync(`${prefix}-train.csv`, "utf8")
          .split("\n", rows + 1)
          .join("\n"),
      );
    const { seconds } = measure(weirCommand("train", rows ? head : `${prefix}-train.csv`, "-o", model, ...flags));
    return { seconds, ...(await testModel(model, `${prefix}-test.csv`)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** One row for `console.table`. */
export function besidePeer(ours: OwnResult, peer: PeerResult) {
  const rounded = (value: number, digits = 2): number => Number(value.toFixed(digits));
  return {
    "train s": rounded(ours.seconds),
    "peer's s": rounded(peer.read_s + peer.fit_s),
    "times as fast": rounded((peer.read_s + peer.fit_s) / ours.seconds),
    MCC: rounded(ours.mcc, 4),
    "peer's MCC": peer.mcc,
    "predict s": rounded(ours.predictSeconds, 3),
    "peer's predict s": peer.predict_s,
    "predicts times as fast": rounded(peer.predict_s / ours.predictSeconds),
  };
}
