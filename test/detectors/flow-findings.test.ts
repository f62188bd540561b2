import { expect, test } from "vitest";
import { IPV4_MARK } from "../../src/core/address.ts";
import { FlowFindings } from "../../src/detectors/flows/flow-findings.ts";
import { DESTINATION, SOURCE } from "../../src/input/packets/packet.ts";
import { addressesAt, Flow, FlowRecords, Side, Stat } from "../../src/traffic/meter/record.ts";

test("the sources that the table of sweeps forgets are counted", () => {
  const [findings, batch] = [new FlowFindings(1e9), FlowRecords.ofSize(1)];
  const scorer = { flag: () => [{ at: 0, kind: "Probe", score: 1 }], settings: { name: "test" } };
  batch.fields[Flow.forward + Side.lengths + Stat.count] = 1;
  batch.words.set([0, 0, IPV4_MARK, 0x0a000001], addressesAt(0) + DESTINATION);
  for (let source = 0; source < 10_003; source++) {
    batch.words.set([0, 0, IPV4_MARK, 0x0a010000 + source], addressesAt(0) + SOURCE);
    findings.find(scorer, batch, 1, 0);
  }
  expect(findings.evicted).toBe(3);
});
