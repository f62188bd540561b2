import { netflowDatagrams } from "../../../generator/record-writers.ts";
import { oneWay, T0, uint } from "../../support/records.ts";

const join = (...parts) => Buffer.concat(parts);
export const set = (id, ...parts) => join(uint(2, id, 4 + join(...parts).length), ...parts);
export const ipfix = (...sets) => join(uint(2, 10, 16 + join(...sets).length), uint(4, T0 + 100, 0, 7), ...sets);
const item = (tag, ...parts) => join(uint(4, tag, join(...parts).length), ...parts);
const ADDRESSES = uint(4, 0xc0000201, 0xc0000202);
export const ENDS = { from: "192.0.2.1 40000", to: "192.0.2.2 80" };

export const RECORD = oneWay(ENDS.from, ENDS.to, 1.25, { end: 3.5, packets: 7, flags: 0x1b });
export const [[V5], [V9]] = [5, 9].map((version) => netflowDatagrams([RECORD], version));

export const KEY_FIELDS = [8, 4, 12, 4, 7, 2, 11, 2, 4, 1];
export const KEY = join(ADDRESSES, uint(2, 40000, 80), uint(1, 6));
/** A variable-length name, a vendor's field that shares the packet count's number, and both directions' counts. */
export const BIFLOW = ipfix(
  set(2, uint(2, 300, 12, ...KEY_FIELDS, 82, 0xffff, 0x8002, 4, 0, 9, 2, 3, 1, 8, 0x8002, 2, 0, 29305, 152, 8, 153, 8)),
  set(
    300,
    ...[uint(1, 2, 1, 1), join(uint(1, 255), uint(2, 300), Buffer.alloc(300))].map((name) =>
      join(KEY, name, uint(4, 99), uint(3, 7), uint(8, 2 ** 33), uint(2, 4), uint(8, T0 * 1000 + 250, T0 * 1000 + 750)),
    ),
    Buffer.alloc(3),
  ),
);
export const SAMPLED = ipfix(
  set(3, uint(2, 400, 4, 1, 302, 1, 305, 4, 306, 4, 160, 8)),
  set(400, ...[1, 2].map((id) => join(uint(1, id), uint(4, 1, 1000 * id - 1), uint(8, T0 * 1000)))),
  set(2, uint(2, 300, 9, ...KEY_FIELDS, 2, 4, 302, 1, 22, 4, 21, 4)),
  set(300, ...[1, 2].map((id) => join(KEY, uint(4, 3), uint(1, id), uint(4, 10_000, 12_000)))),
);

const HEADER = join(uint(2, 0x4500, 1500, 0, 0, 0x4006, 0), ADDRESSES, uint(2, 40000, 80, 0, 0, 0, 0, 0x5018, 0, 0, 0));
export const SFLOW = join(
  uint(4, 5, 1, 0xc0000201, 0, 1, 1000, 3),
  item(2, uint(4, 1, 1, 0)),
  item(
    1,
    uint(4, 1, 1, 512, 512, 0, 1, 2, 2),
    item(1001, uint(4, 0, 0, 0, 0)),
    item(1, uint(4, 11, 1500, 0, 40), HEADER),
  ),
  item(
    3,
    uint(4, 1, 0, 1, 64, 64, 0, 0, 1, 0, 2, 1),
    item(3, uint(4, 1500, 6), ADDRESSES, uint(4, 40000, 80, 0x18, 0)),
  ),
);

/** Version 9's own layout of options, then IPv6 addresses, an ICMP type and times in NTP's form. */
export const V9_OPTIONS = join(
  V9.subarray(0, 20),
  set(1, uint(2, 500, 4, 8, 1, 4, 48, 1, 50, 4, 0)),
  set(500, uint(4, 0), uint(1, 1), uint(4, 100)),
  set(0, uint(2, 501, 8, 27, 16, 28, 16, 4, 1, 139, 2, 2, 4, 48, 1, 154, 8, 155, 8)),
  set(
    501,
    uint(16, 1, 2),
    uint(1, 58, 128, 0),
    uint(4, 3),
    uint(1, 1),
    uint(4, T0 + 2_208_988_800, 0, T0 + 2_208_988_801, 0),
  ),
);

/** Times as seconds with a duration, and as microseconds before the export. */
export const OTHER_TIMES = ipfix(
  set(2, uint(2, 300, 7, ...KEY_FIELDS, 150, 4, 161, 4), uint(2, 301, 7, ...KEY_FIELDS, 158, 4, 159, 4)),
  set(300, KEY, uint(4, T0, 2500)),
  set(301, KEY, uint(4, 2_000_000, 1_000_000)),
);
export const netflow9 = (...sets) => join(uint(2, 9, 1), uint(4, 100_000, T0 + 100, 0, 7), ...sets);

/** A template, as pairs of a field and its length, and a set of its records. */
export function table(version, fields, ...rows) {
  const values = rows.map((row) => join(KEY, ...row.map((value, at) => uint(fields[2 * at + 1], value))));
  const template = uint(2, 300, 5 + fields.length / 2, ...KEY_FIELDS, ...fields);
  return [set(version === 9 ? 0 : 2, template), set(300, ...values)];
}

/** Rows of flow id, event, seconds after `T0`, and the payload bytes of each side. */
export function asaEvents(...rows) {
  const timed = rows.map(([id, event, time, ...bytes]) => [id, event, T0 * 1000, (T0 + time) * 1000, ...bytes]);
  return netflow9(...table(9, [148, 4, 233, 1, 152, 8, 323, 8, 231, 4, 232, 4], ...timed));
}
export const ASA = asaEvents([1, 5, 60, 100, 2000], [1, 5, 90, 10, 500], [1, 2, 90, 110, 2500]);

export const POST_COUNTS = [1, 4, 2, 4, 23, 4, 24, 4];
export const MERAKI = netflow9(...table(9, POST_COUNTS, [500, 5, 9000, 8], [60, 1, 0, 0]));

/** Interface 1 samples one packet in 100, and interface 2 with a probability of 0.002. */
export const BY_INTERFACE = ipfix(
  set(3, uint(2, 400, 2, 1, 10, 4, 34, 4), uint(2, 401, 2, 1, 10, 4, 311, 8)),
  set(400, uint(4, 1, 100)),
  set(401, uint(4, 2), Buffer.from(Float64Array.of(0.002).buffer).swap64()),
  ...table(10, [2, 4, 10, 4, 14, 4, 61, 1], [1, 1, 2, 0], [1, 2, 1, 0], [1, 2, 1, 1], [1, 3, 1, 0]),
);
export const NO_BOOT_TIME = ipfix(
  ...table(10, [2, 4, 22, 4, 21, 4], [1, 1000, 2000], [1, 5000, 9000], [1, 4000, 4000]),
);

export const SFLOW_IPV6 = join(
  ...[uint(4, 5, 2), uint(16, 1), uint(4, 0, 1, 1000, 1)],
  item(1, uint(4, 1, 1, 512, 512, 0, 1, 2, 1), item(4, uint(4, 1500, 17), uint(16, 1, 2), uint(4, 40000, 53, 0, 0))),
);
