import { isIP } from "node:net";
import fc from "fast-check";
import ipaddr from "ipaddr.js";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/core/address.ts";
import { readAddress } from "../../src/core/read-address.ts";

/** The address as it stands between other bytes, which must not be taken for a part of it. */
function read(text, neighbour) {
  const words = new Int32Array(4);
  return readAddress(Buffer.from(neighbour + text + neighbour), 1, 1 + text.length, words, 0) ? [...words] : undefined;
}

function expected(text) {
  if (isIP(text) === 0) return undefined;
  // The library takes ::a.b.c.d for the mapped form; Node's URL parser does not.
  const canonical = new URL(`http://[${isIP(text) === 4 ? `::ffff:${text}` : text}]`).hostname.slice(1, -1);
  const bytes = Buffer.from(ipaddr.IPv6.parse(canonical).toByteArray());
  return [0, 4, 8, 12].map((at) => bytes.readInt32BE(at));
}

test("addresses, and text that is nearly one, are read as Node reads them", () => {
  const pieces = fc.constantFrom(":", ":", "::", "1:", "fE80:", "ffff", "12345", "1.2.3.4", "256", ".", "g");
  const nearly = fc.array(pieces, { maxLength: 11 }).map((parts) => parts.join(""));
  const property = fc.property(fc.oneof(fc.ipV4(), fc.ipV6(), nearly), fc.constantFrom(..."1:."), (text, neighbour) => {
    expect(read(text, neighbour), text).toEqual(expected(text));
  });
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});

test("a link's name is left off, and a leading zero, which may mean octal, is refused", () => {
  expect(parseAddress("fe80::1%eth0")).toEqual(parseAddress("fe80::1"));
  for (const text of ["010.0.0.1", "10.0.0.01", "::ffff:01.0.0.1", "fe80::1%", "fe80::1%a b", "10.0.0.1%eth0"]) {
    expect(parseAddress(text), text).toBeUndefined();
  }
});
