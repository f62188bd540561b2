import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAddress, parseAddress, putAddress } from "../../src/core/address.ts";

test("addresses are written as a URL's host is", () => {
  const bytes = Buffer.alloc(64);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const group = fc.oneof(fc.constant(0), fc.nat(0xfffe), fc.constantFrom(0, 1, 15, 16, 0x100, 0x1000));
  const ipv6 = fc
    .array(group, { minLength: 8, maxLength: 8 })
    .map((groups) => groups.map((g) => g.toString(16)).join(":"));
  const check = (address) => {
    const host = new URL(address.includes(":") ? `http://[${address}]` : `http://${address}`).hostname;
    expect(bytes.toString("latin1", 0, putAddress(view, 0, parseAddress(address), 0))).toBe(host.replace(/[[\]]/g, ""));
    expect(formatAddress(parseAddress(address))).toBe(host.replace(/[[\]]/g, ""));
  };
  fc.assert(fc.property(fc.oneof(ipv6, fc.ipV4()), check), {
    seed: 1,
    numRuns: 2000,
    examples: [["::"], ["::1"], ["1::"]],
  });
});
