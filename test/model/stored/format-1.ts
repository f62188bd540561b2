import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { packageFile } from "../../../src/core/package-file.ts";

export const storedFile = (name) => packageFile(`test/model/stored/fixtures/format-1/${name}`);

/** By model: a table for it, and the probabilities that it gave the first rows when it was written. */
export const STORED_MODELS = JSON.parse(readFileSync(storedFile("expected.json"), "utf8"));

export const storedModel = (name) => gunzipSync(readFileSync(storedFile(`${name}.weir.gz`)));
