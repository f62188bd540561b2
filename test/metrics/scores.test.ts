import { describe, expect, test } from "vitest";
import { attackRanking, classRanking, Ranking, scoreLabels, scoreProbabilities, spreadOf } from "weir-ids";
import cases from "./fixtures/expected.json";

const rounded = (value) =>
  JSON.parse(JSON.stringify(value, (_, item) => (typeof item === "number" ? Number(item.toFixed(10)) : item)));

describe.each(cases)("agreement with scikit-learn: $name", (fixture) => {
  const truth = { labels: Int32Array.from(fixture.labels), classCount: fixture.classCount, normalClass: 0 };
  const probabilities = Float32Array.from(fixture.probabilities);

  test("scores", () => {
    expect(rounded(scoreProbabilities(truth, probabilities))).toMatchObject(rounded(fixture.scores));
  });

  test("curves and their areas", () => {
    const ranking = attackRanking(truth, probabilities, 0);
    const curve = ranking.curve();
    const ours = {
      rocArea: ranking.rocArea,
      averagePrecision: ranking.averagePrecision,
      falseAlarmRates: curve.map((point) => point.falseAlarmRate),
      recalls: curve.map((point) => point.recall),
      precisions: curve.map((point) => point.precision),
      recallAtTenPercent: ranking.atFalseAlarmRate(0.1).recall,
      secondClassRocArea: classRanking(truth, probabilities, 1).rocArea,
    };
    expect(rounded(ours)).toEqual(rounded(fixture.ranking));
  });
});

test("a rate with no rows behind it is unknown, not perfect", () => {
  const { detection, mcc } = scoreLabels({ labels: Int32Array.of(1, 1), classCount: 2, normalClass: 0 }, [1, 1]);
  expect(detection).toMatchObject({ falseAlarmRate: NaN, detectionRate: 1 });
  expect(mcc).toBe(0);
  expect(new Ranking([0.2, 0.9], () => true).rocArea).toBeNaN();
});

test("a thinned curve is short and keeps both ends", () => {
  const scores = Array.from({ length: 50_000 }, (_, row) => row);
  const curve = new Ranking(scores, (row) => row % 3 === 0).curve(0.005);
  expect(curve.length).toBeLessThan(500);
  expect([curve[0].recall, curve.at(-1).recall, curve.at(-1).falseAlarmRate]).toEqual([0, 1, 1]);
});

test("a spread leaves out folds that gave no figure", () => {
  expect(spreadOf([1, NaN, 2, 3])).toMatchObject({ mean: 2, deviation: 1, min: 1, max: 3 });
});
