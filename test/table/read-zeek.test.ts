import { expect, test } from "vitest";
import { prepareTable } from "../../src/learn/prepare.ts";
import { tableFiles } from "./support.ts";

const { read } = tableFiles();
const logOf = (fields, ...rows) =>
  `#separator \\x09\n#unset_field\t-\n#path\tconn\n#fields\t${fields}\n#types\tstring\n${rows.join("\n")}\n#close\t2026\n`;
const LOG = logOf("service\tduration\tlabel", '"a,b\t1.5\tBenign', "-\t-\tMalicious");
const VALUES = { service: ['"a,b', null], duration: [1.5, Number.NaN], label: ["Benign", "Malicious"] };

test.each([
  ["as Zeek writes it", LOG],
  ["with CRLF", LOG.replaceAll("\n", "\r\n")],
  ["with labels set apart by spaces", LOG.replace(/\t(?=label|Benign|Malicious)/g, "   ")],
])("a log is read %s", async (_, content) => {
  expect((await read(content)).values).toEqual(VALUES);
});

test("joined logs are one table if their fields are the same", async () => {
  expect((await read(LOG + LOG)).table.rows).toBe(4);
  await expect(read(LOG + logOf("query\trcode\tlabel", "a\t0\tBenign"))).rejects.toThrow(/line 12: a log with other/);
});

test("errors name the log's own line", async () => {
  await expect(read(logOf("a\tb", "1\t2", "1\t2\t3\t4"))).rejects.toThrow(/line 7/);
  await expect(read("#separator \\x09\n1\t2\n")).rejects.toThrow(/no #fields line/);
});

test("a labelled log trains without its identifiers, its second label and its unknown rows", async () => {
  const row = (label, at) => `${1.7e9 + at}\tC${at}\t10.0.0.${at}\t${5000 + at}\tS${at % 2}\t${at * at}\t${label}\t-`;
  const fields = "ts\tuid\tid.orig_h\tid.orig_p\tconn_state\torig_ip_bytes\tlabel\tdetailedlabel";
  const { table } = await read(logOf(fields, ...["Benign", "Malicious", "Unknown", "Benign"].map(row)));
  const { columns, classes, data } = prepareTable(table);
  expect(columns.map(({ name }) => name)).toEqual(["conn_state", "orig_ip_bytes"]);
  expect([classes, data.features.rows]).toEqual([["Benign", "Malicious"], 3]);
});
