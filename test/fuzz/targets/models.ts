import { ok } from "node:assert";
import { writeFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import {
  describeModel,
  encodeOnnx,
  encodeTable,
  explainModel,
  loadModel,
  openPhishJudge,
  predictTable,
  readTable,
} from "weir-ids";
import { toCapture } from "../../../generator/capture-file.ts";
import { formatModel } from "../../../src/cli/views/model.ts";
import { isInputError } from "../../../src/core/errors.ts";
import { pack, unpack } from "../../../src/model/container.ts";
import { storedFile } from "../../model/stored/format-1.ts";
import { STORED_MODELS, storedModel } from "../../model/stored/format-2.ts";
import { textbook, traffic } from "../../support/traffic.ts";
import { binary, changeTree, inPlace, oneOf, repeated } from "../mutations.ts";
import { checkScores, checkShown } from "../oracle.ts";
import { KIT, URLS } from "../seeds/phish.ts";
import { detectIn } from "./traffic.ts";

const CHECKSUM_AT = 12;
const table = await readTable(storedFile("rows.csv"));
const capture = toCapture(traffic(textbook["port-scan"]("203.0.113.7", 100), "192.0.2.10", { seconds: 1 }));

function withChecksum(bytes, random, seeds) {
  const changed = inPlace(bytes, random, seeds);
  changed.writeUInt32LE(crc32(changed.subarray(CHECKSUM_AT + 4)), CHECKSUM_AT);
  return changed;
}

const inValues = repeated((bytes, random) => Buffer.from(pack(changeTree(unpack(bytes), random))));

async function predictAndExport(model) {
  checkScores(predictTable(model, table).probabilities);
  const contributions = model.predictor.contributions?.(encodeTable(model.columns, table), 0, 0) ?? [];
  ok(!contributions.some(Number.isNaN), "a contribution is NaN");
  const explanation = await explainModel(model, table, { rows: 2, orders: 1, threads: 1 });
  ok(!explanation.contributions.some(({ values }) => values.some(Number.isNaN)), "an explanation holds NaN");
  // Not every model has an ONNX form.
  await encodeOnnx(model).catch((error) => isInputError(error) || Promise.reject(error));
}

async function judgeUrls(model) {
  const judge = await openPhishJudge(model);
  checkScores([...judge.judge(URLS), await judge.judgePage(URLS[0], KIT)].map(({ score }) => score));
}

function detect(model, path) {
  writeFileSync(`${path}.pcap`, capture);
  return detectIn(`${path}.pcap`, model);
}

function modelTarget(tables, use) {
  return {
    seeds: () =>
      Object.keys(STORED_MODELS)
        .filter((name) => tables.includes(STORED_MODELS[name].table))
        .map(storedModel),
    mutate: oneOf(...Array(8).fill(inValues), withChecksum, oneOf(withChecksum, binary)),
    async read(path) {
      const model = await loadModel(path);
      checkShown(formatModel(describeModel(model)));
      await use(model, path);
    },
  };
}

export const MODEL_TARGETS = {
  "table-models": modelTarget(["rows.csv"], predictAndExport),
  "traffic-models": modelTarget(["weir.csv", "host-windows.csv"], detect),
  "phishing-models": modelTarget(["urls.csv"], judgeUrls),
};
