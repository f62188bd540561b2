import { beforeAll, describe, expect, test } from "vitest";
import { evaluateModel, explainModel, predictTable, readTable, trainModel, writeFlows } from "weir-ids";
import { tableRows } from "../../src/table/columns.ts";
import { FLOW_PROFILES } from "../../src/traffic/meter/profiles.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";

const path = scratchFolder();
const [tables, models] = [{}, {}];
const FEW = { learner: "forest", settings: { trees: 1, depth: 2 }, threads: 1 };

beforeAll(async () => {
  for (const profile of FLOW_PROFILES) {
    await writeFlows([`${ROOT}/samples/office.pcap.gz`], { profile, output: path(`${profile}.csv`) });
    const whole = await readTable(path(`${profile}.csv`));
    const table = tableRows(
      whole,
      Int32Array.from({ length: 600 }, (_, at) => Math.floor((at * whole.rows) / 600)),
    );
    const labels = { type: "text", name: "Label", levels: ["dos", "normal"], codes: new Int32Array(600).fill(1, 300) };
    tables[profile] = { ...table, columns: [...table.columns.filter(({ name }) => name !== "Label"), labels] };
    models[profile] = await trainModel(tables[profile], FEW);
  }
}, 60_000);

const changed = (table, pattern, change) => ({
  ...table,
  columns: table.columns.map((column) =>
    column.values && pattern.test(column.name) ? { ...column, values: column.values.map(change) } : column,
  ),
});

describe.each(FLOW_PROFILES)("a model of %s", (profile) => {
  test("takes its own profile's rows, however few", () => {
    for (const size of [1, 3, 25]) {
      for (let first = 0; first + size <= 600; first += 25) {
        const rows = Int32Array.from({ length: size }, (_, at) => first + at);
        expect(predictTable(models[profile], tableRows(tables[profile], rows)).predicted).toHaveLength(size);
      }
    }
  });

  test.each(FLOW_PROFILES.filter((other) => other !== profile))("refuses those of %s, naming the remedy", (other) => {
    expect(() => predictTable(models[profile], tables[other])).toThrow(`weir flows --profile ${profile}`);
  });
});

test("other units are refused by predict, evaluate and explain, unless the user vouches for the table", async () => {
  const [model, inSeconds] = [models["cic-v4"], changed(tables["cic-v4"], /Duration|IAT/, (value) => value / 1e6)];
  const message = /has times in seconds, and the model's training rows had times in microseconds/;
  expect(() => predictTable(model, inSeconds)).toThrow(message);
  await expect(evaluateModel(model, inSeconds)).rejects.toThrow(message);
  await expect(explainModel(model, inSeconds)).rejects.toThrow(message);
  expect(predictTable(model, inSeconds, { profile: "cic-v4" }).predicted).toHaveLength(600);
  expect(() =>
    predictTable(
      model,
      changed(inSeconds, /./, (value) => value / 1e3),
    ),
  ).toThrow("rescaled values");

  const ofSeconds = await trainModel(inSeconds, FEW);
  expect([ofSeconds.profile, ofSeconds.units]).toEqual([undefined, "seconds"]);
  expect(() => predictTable(ofSeconds, tables["cic-v4"])).toThrow("has times in microseconds");
});
