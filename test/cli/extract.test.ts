import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { netflowDatagrams } from "../../generator/record-writers.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();

test("an incident is looked for again only in the exports of the configured exporters", async () => {
  const [exports, config] = [scratch("exports.pcap"), scratch("weir.toml")];
  const scan = traffic(textbook["port-scan"](), "192.0.2.10");
  writeFileSync(exports, datagramCapture(netflowDatagrams(exported(scan, "one-way"), 9)));
  writeFileSync(config, 'exporters = ["198.51.100.1"]\n');
  const [{ incident }] = (await detectIncidents([exports])).reports;
  const extract = (...flags) => weir(["incidents", "extract", incident.id, exports, "-o", scratch("a.csv"), ...flags]);
  expect([extract().status, extract("--config", config).status]).toEqual([0, 2]);
});
