import { expect, test } from "vitest";
import { defineLearner, fitPipeline, fitStack, parseCandidates, Random, scoreProbabilities } from "weir-ids";
import { threeClasses, trainingSet } from "../support/training-sets.ts";

/** Answers 1 for class 1 on the rows that it was trained on, and 0 on others; the first feature names a row. */
function spy(fits, name = "spy") {
  return defineLearner({
    name,
    summary: "",
    parameters: {},
    async fit(data) {
      fits.push(data);
      const seen = new Set(data.features.columns[0]);
      const predict = ({ columns }) =>
        Float32Array.from([...columns[0]].flatMap((id) => (seen.has(id) ? [0, 1] : [1, 0])));
      return { kind: name, predict, store: () => null };
    },
  });
}

const ids = Array.from({ length: 60 }, (_, row) => row % 30);
const twoClasses = (extra) =>
  trainingSet(
    [ids],
    ids.map((id) => id % 2),
    { classCount: 2, ...extra },
  );

async function spiedStack(data, design = {}) {
  const [base, final] = [[], []];
  const stack = await fitStack(
    data,
    { base: [{ learner: spy(base) }], final: { learner: spy(final) }, ...design },
    { seed: 1 },
  );
  return { stack, base, final: final[0] };
}

test("the second level sees no prediction for a row, or a copy of one, that its base model trained on", async () => {
  const { base, final } = await spiedStack(twoClasses());
  expect(base.map((data) => data.features.rows)).toEqual([48, 48, 48, 48, 48]);
  expect(final.features.columns).toEqual([new Float32Array(60)]);
  const random = await spiedStack(twoClasses(), { split: "random" });
  expect(random.final.features.columns[0]).toContain(1);
});

test("new rows get the mean of the fold models, or one model refitted on all rows", async () => {
  const secondLevelInput = async (design) => {
    const { stack } = await spiedStack(twoClasses(), design);
    stack.final.predict = ({ columns }) => columns[0];
    return stack.predict(twoClasses().features)[0];
  };
  expect(await secondLevelInput({})).toBeCloseTo(4 / 5);
  expect(await secondLevelInput({ refit: true })).toBe(1);
});

test("groups stay whole, and weights reach both levels", async () => {
  const weights = Float32Array.from(ids, (id) => id + 1);
  const { base, final } = await spiedStack(twoClasses({ groups: Int32Array.from(ids, (id) => id % 5), weights }));
  for (const data of base) {
    expect(new Set(data.groups).size).toBe(4);
    expect([...data.weights]).toEqual([...data.features.columns[0]].map((id) => id + 1));
  }
  expect(final.weights).toEqual(weights);
});

test("a grid search finds the setting that the data needs, and says so", async () => {
  const random = new Random(1);
  const columns = [0, 1].map(() => Array.from({ length: 300 }, () => random.normal()));
  const data = trainingSet(
    columns,
    columns[0].map((x, row) => Number(x * columns[1][row] > 0)),
    { classCount: 2 },
  );
  const notices = [];
  const settings = { base: "forest(trees=10 depth=1|8|2)", final: "boosting(rounds=10)" };
  await fitPipeline(data, { learner: "stacking", settings, onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringContaining("chose depth=8 for forest trees=10")]);
});

test("the default is four tree learners of five fold models each, and tune searches them", async () => {
  const stack = await fitPipeline(threeClasses(90, 1), { learner: "stacking" });
  const unseen = threeClasses(90, 2);
  expect(stack.bases.map((models) => models.length)).toEqual([5, 5, 5, 5]);
  expect(scoreProbabilities(unseen, stack.predict(unseen.features)).accuracy).toBeGreaterThan(0.9);
  const notices = [];
  const settings = { base: "forest(trees=3 depth=4)", tune: true };
  await fitPipeline(unseen, { learner: "stacking", settings, onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringMatching(/chose min-leaf=\d for/)]);
});

test("lists of learners are read as people write them", () => {
  expect(
    parseCandidates(" mlp(hidden=50,30 epochs = 5), svm ( select=fcbf, c=1|10 ),stacking(base=knn,svm(c=2)),"),
  ).toMatchObject([
    { learner: "mlp", settings: { hidden: "50,30", epochs: "5" } },
    { learner: "svm", select: "fcbf", grid: { c: ["1", "10"] } },
    { learner: "stacking", settings: { base: "knn,svm(c=2)" } },
  ]);
});

test.each([
  [{ base: "forest(tres=5)" }, /forest has no setting "tres"/],
  [{ base: "forest(trees=5" }, /unmatched parentheses/],
  [{ base: "" }, /no learner is named/],
  [{ final: "forest,boosting" }, /takes one learner/],
])("%j is refused", async (settings, message) => {
  await expect(fitPipeline(threeClasses(9, 1), { learner: "stacking", settings })).rejects.toThrow(message);
});
