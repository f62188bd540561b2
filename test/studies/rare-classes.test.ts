import { expect, test } from "vitest";
import { scratchFolder, weir } from "../support/weir.ts";
import { writeLines } from "./data-sets.ts";

const file = scratchFolder();

function train(normalRows, ...flags) {
  const rows = Array.from({ length: normalRows }, (_, row) => `${row % 17},normal`);
  writeLines(file("rows.csv"), ["x,label", ...rows, "50,worm", "51,worm"]);
  const run = weir(["train", file("rows.csv"), "-o", file("model.weir"), ...flags]);
  expect(run.status, run.stderr).toBe(0);
  return run.stderr;
}

test("training suggests a recipe for rare classes, which runs as it is written", () => {
  const [, recipe] = /Rare classes: "worm"\. (--.*) tends/.exec(train(300));
  expect(train(300, ...recipe.split(" "))).not.toContain("Rare");
  expect(train(150)).not.toContain("Rare");
});
