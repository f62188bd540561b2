import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { jsonLines, scratchFolder, shared, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const CAPTURE = shared("data/captures/attack/stopddos_amp.dns.RRSIG.fragmented.pcap.gz");

function count(capture, filter = "") {
  const script = 'gzip -cdf "$0" | tcpdump -nr - --count "$1" 2>/dev/null';
  return Number.parseInt(execFileSync("sh", ["-c", script, capture, filter], { encoding: "utf8" }), 10);
}

test("the filter of a fragmented reflection selects its later fragments too, and so does extract", () => {
  const { metadata } = jsonLines(weir(["detect", CAPTURE, "--json"]).stdout).at(-1).alert;
  const later = "ip[6:2] & 0x1fff != 0";
  expect([count(CAPTURE, later), count(CAPTURE, `(${metadata.filter[1]}) and ${later}`)]).toEqual([726, 726]);
  for (const name of ["cut.pcap", "cut.pcapng"]) {
    expect(weir(["incidents", "extract", metadata.incident_id[0], CAPTURE, "-o", scratch(name)]).status).toBe(0);
    expect(count(scratch(name), later)).toBeGreaterThan(0);
    expect(count(scratch(name), `not (${metadata.filter[1]})`)).toBe(0);
  }
});
