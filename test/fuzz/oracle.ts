import { ok } from "node:assert";
import { isInputError } from "../../src/core/errors.ts";

/** Inputs here are of a few megabytes at most, so these are far above any honest need. */
const MOST_CPU_SECONDS = 2;
const MOST_BYTES = 256 << 20;
/** A loader that turns every error into an InputError must not hide these. */
const EXHAUSTION = /allocation failed|could not allocate|Invalid (array buffer|array|string) length|call stack/i;

function bytesHeld() {
  const { heapUsed, external, arrayBuffers } = process.memoryUsage();
  return heapUsed + Math.max(external, arrayBuffers);
}

function outcomeOf(error) {
  const isRefusal = isInputError(error) && !EXHAUSTION.test(error.message);
  return isRefusal ? { refusal: error.message } : { fault: `${error?.stack ?? error}` };
}

/** Runs a reader. Gives `refusal` for an InputError, `fault` for any other error or an outsize cost, or neither. */
export async function judge(read) {
  if (bytesHeld() > MOST_BYTES) globalThis.gc();
  const [cpu, held] = [process.cpuUsage(), bytesHeld()];
  const outcome = await Promise.resolve()
    .then(read)
    .then(() => ({}), outcomeOf);
  const [seconds, taken] = [process.cpuUsage(cpu).user / 1e6, bytesHeld() - held];
  if (taken > MOST_BYTES) return { fault: `it took ${taken >> 20} MiB` };
  return seconds > MOST_CPU_SECONDS ? { fault: `it took ${Math.round(seconds)} s` } : outcome;
}

export function checkScores(scores) {
  for (const score of scores) ok(score >= 0 && score <= 1.0001, `a score is ${score}`);
}

/** Text from the input must not be able to steer a terminal. */
export function checkShown(text) {
  ok(!/[^\P{Cc}\n]|\u202e/u.test(text), "a control character reaches the terminal");
}
