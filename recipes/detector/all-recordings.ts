import type { Recording } from "./examples.ts";
import { generatedRecordings } from "./generated.ts";
import { labExamples } from "./lab-runs.ts";
import { publicRecordings } from "./public-captures.ts";

/** All that the bundled models learn from. */
export async function allRecordings(): Promise<Recording[]> {
  return [...(await generatedRecordings()), ...(await publicRecordings()), ...(await labExamples())];
}
