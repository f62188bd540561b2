import { crc32, deflateRawSync } from "node:zlib";

function littleEndian(...fields) {
  return Buffer.concat(
    fields.map(([bytes, value]) => Buffer.from(Array.from({ length: bytes }, (_, at) => value >>> (8 * at)))),
  );
}

/** A zip archive of deflated members, by name. */
export function zipFile(members) {
  const [parts, directory] = [[], []];
  for (const [name, content] of Object.entries(members)) {
    const [path, plain, packed] = [Buffer.from(name), Buffer.from(content), deflateRawSync(content)];
    const sizes = littleEndian([4, crc32(plain)], [4, packed.length], [4, plain.length], [2, path.length], [2, 0]);
    const common = Buffer.concat([littleEndian([2, 20], [2, 0x800], [2, 8], [4, 0]), sizes]);
    const offset = littleEndian([4, Buffer.concat(parts).length]);
    directory.push(Buffer.from("PK\x01\x02\x14\0"), common, Buffer.alloc(10), offset, path);
    parts.push(Buffer.from("PK\x03\x04"), common, path, packed);
  }
  const [body, listing, count] = [Buffer.concat(parts), Buffer.concat(directory), Object.keys(members).length];
  const end = littleEndian([4, 0], [2, count], [2, count], [4, listing.length], [4, body.length], [2, 0]);
  return Buffer.concat([body, listing, Buffer.from("PK\x05\x06"), end]);
}
