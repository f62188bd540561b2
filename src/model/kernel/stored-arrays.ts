import * as v from "valibot";

/** Far above anything that training gives, and low enough that sums of them stay finite. */
const LARGEST = 1e20;

export const Numbers = v.pipe(
  v.instance(Float32Array),
  v.check((values) => values.every((value) => Math.abs(value) <= LARGEST), "a number is out of range"),
);

export const Counts = v.pipe(
  v.instance(Int32Array),
  v.check((values) => values.every((value) => value >= 0), "a count is negative"),
);
