import { readFileSync, writeFileSync } from "node:fs";
import { encodeTable, evaluateModel, loadModel, readTable } from "weir-ids";
import { cached, shared } from "./inputs.ts";
import { measure, PEER_PYTHON, type PeerResult, threeDigits, weirCommand } from "./measure.ts";
import { scratchFile, tableSplit } from "./tables.ts";

export interface Race {
  /** A name that `tableSplit` takes. */
  readonly table: string;
  readonly learner: string;
  readonly settings?: readonly string[];
  /** Names that the peer tool takes; the learner's own by default. */
  readonly peers?: readonly string[];
  /** Train on only this many rows. */
  readonly rows?: number;
  readonly runs?: number;
}

export function firstRows(split: string, { table, rows }: Pick<Race, "table" | "rows">): string | Promise<string> {
  const path = `${split}-train.csv`;
  if (!rows) return path;
  const lines = () => readFileSync(path, "utf8").split("\n", rows + 1);
  return cached(`${table}-first-${rows}.csv`, (head) => writeFileSync(head, lines().join("\n")));
}

/** The time is that of a loaded model's first prediction on the encoded test rows, which is what the peers time. */
async function testModel(path: string, testPath: string): Promise<{ predictSeconds: number; mcc: number }> {
  const [model, table] = [await loadModel(path), await readTable(testPath)];
  const features = encodeTable(model.columns, table);
  const start = performance.now();
  model.predictor.predict(features);
  const predictSeconds = (performance.now() - start) / 1000;
  return { predictSeconds, mcc: (await evaluateModel(model, table)).mcc };
}

/** Our whole `weir train` process beside each peer's reading and fitting, as rows for `console.table`. */
export async function race(entry: Race) {
  const { table, learner, settings = [], peers = [learner], rows, runs } = entry;
  const [split, model] = [await tableSplit(table), scratchFile("race.weir")];
  const flags = ["--learner", learner, ...settings.flatMap((setting) => ["--set", setting])];
  const ours = measure(weirCommand("train", await firstRows(split, entry), "-o", model, ...flags), runs);
  const { predictSeconds, mcc } = await testModel(model, `${split}-test.csv`);
  return peers.map((name) => {
    const run = measure([PEER_PYTHON, shared("tools/peer.py"), name, split, ...(rows ? [`${rows}`] : [])], 1);
    const peer: PeerResult = JSON.parse(run.stdout);
    return {
      table,
      peer: name,
      "train s": threeDigits(ours.seconds),
      MB: Math.round(ours.megabytes),
      "peer's s": threeDigits(peer.read_s + peer.fit_s),
      "peer's MB": Math.round(run.megabytes),
      "times as fast": threeDigits((peer.read_s + peer.fit_s) / ours.seconds),
      MCC: threeDigits(mcc),
      "peer's MCC": threeDigits(peer.mcc),
      "predict s": threeDigits(predictSeconds),
      "predicts times as fast": threeDigits(peer.predict_s / predictSeconds),
    };
  });
}

export async function printRaces(races: readonly Race[]): Promise<void> {
  const rows = [];
  for (const entry of races) rows.push(...(await race(entry)));
  console.table(rows);
}
