import { workerData } from "node:worker_threads";
import { encodeModel } from "weir-ids";
import type { Data } from "./held-out.ts";
import { allowed, fitUrlModel, type Withheld } from "./recipe.ts";

// The pool puts data of its own first.
const { listed, names } = workerData[1] as Data;

/** The file of the model at even odds, which any threshold can then raise. */
export default async function fit(withheld: Withheld): Promise<Uint8Array> {
  return encodeModel(await fitUrlModel(allowed(listed, withheld), names, { thresholdOdds: 1, threads: 1 }));
}
