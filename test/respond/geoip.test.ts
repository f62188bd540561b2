import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeIncident, detectIncidents, Geoip, toEveRecord } from "weir-ids";
import { ROOT, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const geoip = ["asn", "country"].map((name) => `${import.meta.dirname}/fixtures/${name}.mmdb`);

test("an incident names the owner and country of its addresses, from several files", async () => {
  const [scan] = (await detectIncidents([`${ROOT}/samples/office.pcap.gz`], { geoip })).reports;
  const owners = ["203.0.113.66: AS64496 Example Networks, NL", "192.0.2.10: DE"];
  expect(describeIncident(scan).details).toContainEqual(["Networks", owners]);
  expect(toEveRecord(scan).alert.metadata).toMatchObject({
    ...{ owners, src_asn: ["64496"], src_owner: ["Example Networks"] },
    ...{ src_country: ["NL"], dest_country: ["DE"] },
  });
});

test("an IPv4 file says nothing of IPv6, nor any file of a range wider than its own", async () => {
  const files = await Geoip.open(geoip.toReversed());
  expect(files.find("2001:db8:1::/64")).toEqual({ asn: 64497, name: "Example Six", country: "JP" });
  expect(files.find("203.0.113.0/24")).toEqual({ asn: 64496, name: "Example Networks" });
  expect(["203.0.112.0/20", "198.51.100.1"].map((range) => files.find(range))).toEqual([undefined, undefined]);
});

test("a file that is cut short or of another format is refused, and damage within one costs no incident", async () => {
  const bytes = readFileSync(geoip[0]);
  for (const content of ["", "network,asn\n", bytes.subarray(0, 600)]) {
    writeFileSync(scratch("bad.mmdb"), content);
    await expect(Geoip.open([scratch("bad.mmdb")])).rejects.toThrow(/bad.mmdb is not a whole MaxMind DB file/);
  }
  const at = bytes.indexOf("autonomous_system_number");
  writeFileSync(scratch("bad.mmdb"), bytes.fill(0, at - 2, at + 40));
  expect((await Geoip.open([scratch("bad.mmdb")])).find("203.0.113.1")).toBeUndefined();
});
