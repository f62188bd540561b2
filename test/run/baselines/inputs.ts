import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toCapture } from "../../../generator/capture-file.ts";
import { ORDINARY } from "../../../generator/catalogue.ts";
import { datagramCapture } from "../../../generator/datagram-capture.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../../generator/record-writers.ts";
import { exported } from "../../support/records.ts";
import { textbook, traffic } from "../../support/traffic.ts";
import { ROOT } from "../../support/weir.ts";

/** Every textbook attack, each on a host of its own and 20 s after the one before, beside a web server's visitors. */
function scene(hostAt) {
  const attacks = Object.values(textbook).map((attack, at) =>
    traffic(attack(), hostAt(at + 1), { seed: 7_100_000 + at, delay: 20 * at, seconds: 15, budget: 3000 }),
  );
  return [...attacks.flat(), ...traffic(ORDINARY.webServer, hostAt(99), { seconds: 200, budget: 3000 })];
}

const ipv4 = () => scene((at) => `10.${at}.0.1`);
const hasPorts = ({ protocol }) => protocol === 6 || protocol === 17;

const MAKERS = {
  "ipv4.pcap": () => toCapture(ipv4()),
  "ipv6.pcap": () => toCapture(scene((at) => `2001:db8:${at}::1`)),
  "conn.log": () => ZEEK_HEADER + exported(ipv4(), "zeek").filter(hasPorts).map(zeekLine).join(""),
  "netflow.pcap": () => datagramCapture(netflowDatagrams(exported(ipv4(), "one-way"), 9)),
};

/** The paths of the generated inputs, by name, after writing them with `scratch`. */
export function writeBaselineInputs(scratch) {
  const written = Object.entries(MAKERS).map(([name, make]) => {
    writeFileSync(scratch(name), make());
    return [name, scratch(name)];
  });
  return { ...Object.fromEntries(written), sample: join(ROOT, "samples/office.pcap.gz") };
}
