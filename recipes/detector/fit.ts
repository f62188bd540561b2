import {
  ATTACK_KINDS,
  HOST_WINDOWS_PROFILE,
  type Model,
  type Table,
  trainModel,
  WINDOW_FEATURES,
  WindowScorer,
  withDetectorSettings,
} from "weir-ids";
import { type Example, NORMAL, type Recording } from "./examples.ts";

const NAME = "weir-hosts-1";
const SEED = 1;
const FOREST = { trees: 60, keep: 0.85, "min-leaf": 2 };
const CLASSES = [NORMAL, ...ATTACK_KINDS];
/** The share of unseen ordinary recordings, public and generated alike, that may reach the threshold. */
const FALSE_ALARM_SHARE = 0.005;
const THRESHOLD_RANGE = [0.5, 0.95];

function tableOf(examples: readonly Example[]): Table {
  const features = WINDOW_FEATURES.map((name) => ({
    type: "number" as const,
    name,
    values: Float32Array.from(examples.map(({ features }) => features[name])),
  }));
  const codes = Int32Array.from(examples, ({ label }) => CLASSES.indexOf(label));
  const source = "public captures and generated traffic";
  return {
    source,
    rows: examples.length,
    columns: [...features, { type: "text", name: "label", codes, levels: CLASSES }],
  };
}

export function fitForest(recordings: readonly Recording[]): Promise<Model> {
  return trainModel(tableOf(recordings.flatMap(({ examples, exported }) => examples.concat(...exported))), {
    ...{ learner: "fused-forest", settings: FOREST, seed: SEED },
    ...{ profile: HOST_WINDOWS_PROFILE, keep: WINDOW_FEATURES, rememberRows: false },
  });
}

export interface HeldOutScore {
  readonly recording: Recording;
  readonly fromRecords: boolean;
  /** The highest score among its attack windows, or among all if it has no attack. */
  readonly score: number;
}

/** Scores each half of the recordings by a forest trained on the other, with no publisher in both. */
export async function heldOutScores(recordings: readonly Recording[]): Promise<HeldOutScore[]> {
  const publishers = [...new Set(recordings.map(({ publisher }) => publisher))].sort();
  // Scenarios take their behaviours in turn, so halves go by blocks that hold every behaviour.
  const halfOf = ({ publisher }: Recording, at: number): number =>
    (publisher ? publishers.indexOf(publisher) : at >> 5) % 2;
  const scores: HeldOutScore[] = [];
  for (const half of [0, 1]) {
    const scorer = new WindowScorer(
      await fitForest(recordings.filter((recording, at) => halfOf(recording, at) !== half)),
    );
    for (const recording of recordings.filter((recording, at) => halfOf(recording, at) === half)) {
      for (const examples of [recording.examples, ...recording.exported]) {
        const windows = examples.filter(({ label }) => label === (recording.kind ?? NORMAL));
        if (recording.kind && windows.length === 0) continue;
        const score = Math.max(0, ...scorer.score(windows).map(({ score }) => score));
        scores.push({ recording, fromRecords: examples !== recording.examples, score });
      }
    }
  }
  return scores;
}

function quietThreshold(ordinary: readonly HeldOutScore[]): number {
  const scores = ordinary.map(({ score }) => score).sort((a, b) => b - a);
  return Math.floor(100 * (scores[Math.floor(FALSE_ALARM_SHARE * scores.length)] ?? 0) + 1) / 100;
}

function chooseThreshold(scores: readonly HeldOutScore[]): number {
  const ordinary = scores.filter(({ recording }) => !recording.kind);
  const thresholds = [true, false].map((isPublic) =>
    quietThreshold(ordinary.filter(({ recording }) => Boolean(recording.publisher) === isPublic)),
  );
  return Math.min(THRESHOLD_RANGE[1], Math.max(THRESHOLD_RANGE[0], ...thresholds));
}

/** The forest on all of `recordings`, with thresholds for packets and for flow records chosen from them alone. */
export async function fitDetector(recordings: readonly Recording[]): Promise<Model> {
  const heldOut = await heldOutScores(recordings);
  const scores = heldOut.filter(({ fromRecords }) => !fromRecords);
  const threshold = chooseThreshold(scores);
  const recordThreshold = chooseThreshold(heldOut.filter(({ fromRecords }) => fromRecords));
  const attackScores = Object.fromEntries(
    ATTACK_KINDS.map((kind) => [
      kind,
      scores.filter(({ recording }) => recording.kind === kind).map(({ score }) => Number(score.toFixed(2))),
    ]),
  );
  return withDetectorSettings(await fitForest(recordings), { name: NAME, threshold, recordThreshold, attackScores });
}
