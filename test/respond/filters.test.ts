import { expect, test } from "vitest";
import { suggestFilter } from "weir-ids";
import { incident } from "./support.ts";

const ruleFor = (fields) => suggestFilter(incident(fields)).nftables;

test("a filter names the target, protocol and port, and only for attacks that can be forged", () => {
  expect(suggestFilter(incident({ kind: "reflection", protocol: 17, sourcePort: 1900 }))).toEqual({
    nftables: "ip daddr 192.0.2.10 udp sport 1900 ct state new,invalid drop",
    bpf: "dst host 192.0.2.10 and udp src port 1900",
  });
  for (const kind of ["http-flood", "port-scan", "constructor"]) {
    expect(suggestFilter(incident({ kind }))).toBeUndefined();
  }
});

test("sources that repeat are limited one by one, and made-up ones lose their first packet", () => {
  const flood = { kind: "syn-flood", target: "2001:db8::1", packets: 9000 };
  expect(ruleFor(flood)).toMatch(/^ip6 daddr 2001:db8::1 tcp dport 80 .*\{ ip6 saddr .* over 100\/second .*\} drop$/);
  expect(ruleFor({ ...flood, sourceCount: 8800 })).toMatch(/\{ ip6 saddr .* burst 1 packets \} drop$/);
});

test("reflection from several services is never matched by the port that it goes to", () => {
  expect(ruleFor({ kind: "reflection", protocol: 17, targetPort: 53 })).toMatch(/^\S+ daddr \S+ udp sport \{ 17, /);
  expect(ruleFor({ kind: "reflection", protocol: 6 })).toContain("tcp flags & (syn|ack) == (syn|ack)");
});
