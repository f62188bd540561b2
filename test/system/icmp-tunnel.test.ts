import { afterEach, expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { Lab, until } from "../../bench/support/lab.ts";

const lab = new Lab();
afterEach(() => lab.close());

test("pages fetched through ptunnel-ng are an ICMP tunnel, and large pings are none", async () => {
  const [{ server }, client, pinger, capture] = [lab, lab.addClient(7), lab.addClient(8), lab.path("icmp.pcap")];
  await lab.serveWeb();
  const tcpdump = await server
    .start("tcpdump", "-Z", "root", "-i", "lab", "-w", capture, "--immediate-mode", "icmp")
    .says(/listening/);
  server.start("ptunnel-ng");
  client.start("ptunnel-ng", `-p${server.address}`, "-l80", "-r127.0.0.1", "-R80");
  for (let page = 0; page < 20; page++) await until("a page", () => client.reaches("127.0.0.1", "-m", "5"));
  pinger.sh(`ping -c 50 -i 0.02 -s 1400 ${server.address}`);
  await tcpdump.stop();
  const { reports } = await detectIncidents([capture]);
  expect(reports).toMatchObject([
    { incident: { kind: "icmp-tunnel", sources: [{ address: client.address }], target: server.address }, block: [] },
  ]);
});
