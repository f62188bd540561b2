import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { packageFile } from "../../../src/core/package-file.ts";
import * as earlier from "./format-1.ts";

const fixture = (name) => readFileSync(packageFile(`test/model/stored/fixtures/format-2/${name}`));
const ADDED = JSON.parse(`${fixture("expected.json")}`);

/** The models of format 1, and those of the release that added format 2, which use the same tables. */
export const STORED_MODELS = { ...earlier.STORED_MODELS, ...ADDED };

export const storedModel = (name) =>
  name in ADDED ? gunzipSync(fixture(`${name}.weir.gz`)) : earlier.storedModel(name);
