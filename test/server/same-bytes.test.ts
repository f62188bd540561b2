import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { toCapture } from "../../generator/capture-file.ts";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { serve } from "../support/console.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { jsonLines, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const server = await serve(["--store", scratch("none.db")]);

const scan = traffic(textbook["port-scan"]("203.0.113.7"), "192.0.2.1");
const cutOff = (bytes) => gzipSync(bytes).subarray(0, -2000);
const connLog = ZEEK_HEADER + exported(scan, "zeek").map(zeekLine).join("");

test.each(
  Object.entries({
    "a cut-off gzip of packets": cutOff(toCapture(scan)),
    "captured NetFlow": datagramCapture(netflowDatagrams(exported(scan, "one-way"), 9)),
    "a cut-off gzip of a Zeek log": cutOff(connLog),
    "a Zeek log with a broken line": `${connLog}1\t2\n`,
  }),
)("%s gives the same incidents and notices as a file, a pipe and an upload", async (_, bytes) => {
  const path = scratch("the-input");
  writeFileSync(path, bytes);
  const outcome = ({ stdout, stderr }, name) => ({
    ids: [...new Set(jsonLines(stdout).map(({ alert }) => alert.metadata.incident_id[0]))],
    notices: stderr.replaceAll(name, "NAME").trim().split("\n"),
  });
  const file = outcome(weir(["detect", "--json", path]), path);
  expect([file.ids.length, file.notices.length > 1]).toEqual([1, true]);
  expect(outcome(weir(["detect", "--json", "-"], { input: bytes }), "standard input")).toEqual(file);
  const { json } = await server.post("/api/capture?name=NAME", bytes);
  expect(json.incidents.map(({ id }) => id)).toEqual(file.ids);
  expect(json.notices).toEqual(expect.arrayContaining([file.notices[0]]));
});

test("an upload is judged by the configuration's lists and sampling rate", async () => {
  const bytes = datagramCapture(netflowDatagrams(exported(scan, "one-way"), 9));
  const uploadWith = async (settings) => {
    writeFileSync(scratch("weir.toml"), settings);
    const configured = await serve(["--store", scratch("none.db"), "--config", scratch("weir.toml")]);
    return (await configured.post("/api/capture?name=NAME", bytes)).json;
  };
  writeFileSync(scratch("list.txt"), "203.0.113.7");
  const listed = await uploadWith('intel = "list.txt"');
  expect(JSON.stringify(listed.incidents)).toContain("list.txt lists");
  expect((await uploadWith("sampling = 10")).packets).toBe(10 * listed.packets);
});
