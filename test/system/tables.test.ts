import { expect, test } from "vitest";
import { prepareTable } from "../../src/learn/prepare.ts";
import { encodeTable } from "../../src/model/encoding.ts";
import { describeTable } from "../../src/table/describe-table.ts";
import { findProfile } from "../../src/table/flow-profile.ts";
import { readTable } from "../../src/table/read-table.ts";
import { shared } from "../support/weir.ts";

const open = (path) => readTable(shared("data/tables", path));

// Each line: path, data set, rows, classes, normal class, columns used, flow profile.
test.each([
  ["cicids2017/ml-per-class", "CICIDS2017", 44_203, 14, "BENIGN", 74, "cic-2017"],
  ["cicids2017/ml", "CICIDS2017", 32_179, 13, "BENIGN", 74, "cic-2017"],
  ["cicids2017/traffic-labelling", "CICIDS2017", 2972, 5, "BENIGN", 75, "cic-2017"],
  ["cicids2017/corrected", "CICIDS2017, corrected", 43_419, 16, "BENIGN", 74, "cic-corrected"],
  ["cic-ddos2019", "CIC-DDoS2019", 65_439, 14, "BENIGN", 75, "cic-2017"],
  ["cse-cic-ids2018", "CSE-CIC-IDS2018", 46_830, 15, "Benign", 78, "cic-2017"],
  ["nsl-kdd/KDDTrain+.txt.gz", "NSL-KDD", 125_973, 23, "normal", 41],
  ["nsl-kdd/KDDTest-21.txt.gz", "NSL-KDD", 11_850, 38, "normal", 41],
  ["nsl-kdd/KDDTrain+_20Percent.arff.gz", "NSL-KDD", 25_192, 2, "normal", 41],
  ["kddcup99/corrected.gz", "KDD Cup 99", 311_029, 38, "normal", 41],
  ["unsw-nb15/UNSW_NB15_testing-set.csv.gz", "UNSW-NB15", 82_332, 10, "Normal", 42],
  ["unsw-nb15/per-class", "UNSW-NB15", 36_691, 10, "Normal", 42],
  ["uci-phishing", "UCI Phishing Websites", 11_055, 2, "legitimate", 30],
  ["wustl-ehms-2020", "WUSTL-EHMS-2020", 16_318, 3, "normal", 37],
  ["bot-iot/bot_iot_sample.csv.gz", "Bot-IoT", 999, 3, undefined, 11],
  ["nf-bot-iot-v2", "NetFlow sets", 278_781, 2, "0", 39],
  ["rt-iot2022/RT_IOT2022.zip", "RT-IoT2022", 123_117, 10, "normal", 82],
  ["bot-iot/Data_exfiltration.csv.gz", "Bot-IoT", 142, 2, "Normal", 20],
])("%s needs no flags", async (path, dataSet, rows, classes, normalClass, columns, profile?) => {
  const prepared = prepareTable(await open(path));
  expect(prepared).toMatchObject({ dataSet, normalClass, profile });
  expect([prepared.data.features.rows, prepared.classes.length, prepared.columns.length]).toEqual([
    rows,
    classes,
    columns,
  ]);
});

test("the CIC spellings bind to each other", async () => {
  const { columns } = prepareTable(await open("cse-cic-ids2018"));
  for (const path of ["cicids2017/traffic-labelling", "cicids2017/corrected/Botnet_736.csv.gz"]) {
    expect(encodeTable(columns, await open(path)).columns).toHaveLength(78);
  }
});

test("the 2017 build is recognised from its values when its names are changed", async () => {
  const table = await open("cicids2017/ml/all-days-sample.csv.gz");
  const columns = table.columns.map((column) => ({ ...column, name: column.name.replace("Backward", "Bwd") }));
  expect(describeTable({ ...table, columns }).dataSet).toBeUndefined();
  expect(findProfile({ ...table, columns })).toBe("cic-2017");
});

test("known repeats and leaks are found", async () => {
  const { giveaways } = describeTable(await open("wustl-ehms-2020"));
  expect(giveaways.map(({ name }) => name)).toEqual(["SrcMac", "Label"]);
  const { repeatedRows, conflictingRows } = describeTable(await open("uci-phishing"));
  // From pandas: duplicated() over the features, and rows in groups of equal features with two labels.
  expect([repeatedRows, conflictingRows]).toEqual([5270, 357]);
});
