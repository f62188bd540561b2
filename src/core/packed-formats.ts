const PACKED_FORMATS = [
  { magic: "PK\x03\x04", advice: "it is a zip archive, so unpack it first" },
  { magic: "\x1f\x8b", advice: "it is gzipped twice, so unpack it first" },
  { magic: "BZh", advice: "it is compressed with bzip2, so pipe it in: bzcat FILE | weir ... -" },
  { magic: "\xfd7zXZ", advice: "it is compressed with xz, so pipe it in: xzcat FILE | weir ... -" },
  { magic: "\x28\xb5\x2f\xfd", advice: "it is compressed with zstd, so pipe it in: zstdcat FILE | weir ... -" },
  { magic: "\x04\x22\x4d\x18", advice: "it is compressed with lz4, so pipe it in: lz4cat FILE | weir ... -" },
  { magic: "version http", advice: "it is a Git LFS pointer, so fetch the real file with git lfs pull" },
];

/** If the file that starts with `head` is packed in a way that Weir does not undo, a clause that says what to do. */
export function adviceOnPacked(head: Uint8Array): string | undefined {
  return PACKED_FORMATS.find(({ magic }) => Buffer.from(magic, "latin1").equals(head.subarray(0, magic.length)))
    ?.advice;
}
