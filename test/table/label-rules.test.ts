import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluateModel, readTable, trainFiles } from "weir-ids";
import { labelTable } from "../../src/table/label-rules.ts";
import { weir } from "../support/weir.ts";
import { csv, tableFiles } from "./support.ts";

const { path, file, read } = tableFiles();
const rowsWith = (labels) => csv("rate,label", labels.length, (row) => `${row % 7},${labels[row]}`);
const perRow = ({ labels: { codes, levels } }) => Array.from(codes, (code) => levels[code]);

async function label(labels, choice = {}) {
  const notices = [];
  const labelled = labelTable((await read(rowsWith(labels))).table, {
    ...choice,
    onNotice: (one) => notices.push(one),
  });
  return { labels: perRow(labelled), normal: labelled.normal, notices: notices.join("\n") };
}

test.each([
  ...["BENIGN", "normal.", "BenignTraffic", "Benign_Final", "No Attack", "legitimate", "b'normal.'", "Natural"],
  ...["0_normal", "1.benign", "Benign (0)", "Benign_train", "Normal operation", "Non-DDoS", "attack-free", "negative"],
])("%s is normal", async (name) => {
  const { labels, normal } = await label([name, "dos"]);
  expect(normal).toBe(labels[0]);
});

test("several usual names are one class, and a name that only holds one is an attack", async () => {
  const { labels } = await label(["Benign", "Normal", "Abnormal", "normal-scan"]);
  expect(labels).toEqual(["Benign", "Benign", "Abnormal", "normal-scan"]);
});

test("background traffic and attempts are normal, with a notice, unless the user says otherwise", async () => {
  const given = ["Normal", "Background", "DoS - Attempted", "DoS"];
  expect(await label(given)).toMatchObject({
    labels: ["Normal", "Normal", "Normal", "DoS"],
    notices: expect.stringContaining('Counting 2 rows as normal: "Background", "DoS - Attempted"'),
  });
  const { labels } = await label(given, { attack: ["*attempted"], dropLabel: ["background"] });
  expect(labels).toEqual(["Normal", "DoS - Attempted", "DoS"]);
});

test("labels are merged, and empty ones skipped only when asked", async () => {
  const given = ["ok", "DoS Hulk", "", "DoS slow", "scan"];
  const { labels } = await label(given, { merge: { DoS: ["dos*"] }, skipUnlabelled: true });
  expect(labels).toEqual(["ok", "DoS", "DoS", "scan"]);
  await expect(label(given)).rejects.toThrow("--skip-unlabelled");
});

test.each([{ normal: ["bulb", "lamp"] }, { dropLabel: ["lamp"] }, { merge: { a: ["lamp"] } }, { attack: ["lamp"] }])(
  "a label that no row has is refused in %j",
  async (choice) => {
    await expect(label(["bulb", "dos"], choice)).rejects.toThrow('no row has the label "lamp"');
  },
);

test("--normal repeats", () => {
  const table = file(rowsWith(["bulb", "camera", "meter", "dos", "dos"]));
  const flags = ["bulb", "camera", "meter"].flatMap((name) => ["--normal", name]);
  const { classes, normalClass } = JSON.parse(weir(["inspect", table, "--json", ...flags]).stdout);
  expect(classes.find(({ name }) => name === normalClass).rows).toBe(3);
});

test("labels come from the names of files or folders", async () => {
  for (const folder of ["benign", "dos"]) mkdirSync(path("set", folder), { recursive: true });
  file("rate\n1\n2\n", "set/benign/Idle.pcap.csv");
  file("rate\n3\n", "set/dos/SYN_Flood.csv");
  const table = await readTable(path("set"));
  expect(perRow(labelTable(table, { labelFrom: "file" }))).toEqual(["Idle", "Idle", "SYN_Flood"]);
  expect(labelTable(table, { labelFrom: "folder" }).normal).toBe("benign");
});

test("evaluate applies the rules of training, also where the table lacks their labels", async () => {
  const rules = { normal: ["bulb", "camera"], merge: { dos: ["hulk", "slow"] }, dropLabel: ["junk"] };
  const model = await trainFiles(file(rowsWith(["bulb", "camera", "hulk", "slow", "junk"])), rules);
  const { perClass, unseenClasses } = await evaluateModel(
    model,
    await readTable(file(rowsWith(["camera", "slow", "slow", "junk"]))),
  );
  expect(perClass.map(({ name, rows }) => [name, rows])).toEqual([
    ["dos", 2],
    ["normal", 1],
  ]);
  expect(unseenClasses).toEqual([]);
});
