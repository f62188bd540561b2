import protobuf from "protobufjs/minimal.js";
import { ADDRESS_WORDS } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { isWindowedProtocol } from "../../traffic/windows/host-windows.ts";
import {
  type CoveringRange,
  type DistinctCount,
  REGISTERS,
  TOP_PLACES,
  type TopKeys,
} from "../../traffic/windows/sketches.ts";
import { VIEWS, WINDOW_KEY_WORDS } from "../../traffic/windows/window-key.ts";
import { WINDOW_LENGTHS } from "../../traffic/windows/window-lengths.ts";
import { TOTALS, type WindowSummary } from "../../traffic/windows/window-summary.ts";
import { RefusedMessage, refusing } from "./envelope.ts";

const { Reader, Writer } = protobuf;
type Reader = protobuf.Reader;
type Writer = protobuf.Writer;

/** The view, the length and the key's words. */
const KEY_BYTES = 2 + 4 * WINDOW_KEY_WORDS;
const EVIDENCE_BYTES = 4;
/** In place of a small whole number, doubled. */
const Mark = { float: 1, missing: 3 };
const LARGEST_AMOUNT = 1e30;
const LARGEST_RANK = 33;
const LARGEST_PORT = 65_535;
/** Packets out of order join a window a little after their time. */
const TIME_SLACK = 60 * SECOND;

function check(condition: boolean, what: string): void {
  if (!condition) throw new RefusedMessage(`a window's ${what} is out of range`);
}

function writeAmount(writer: Writer, amount: number): void {
  if (amount >= 0 && (amount | 0) === amount) writer.uint32(2 * amount);
  else if (Number.isNaN(amount)) writer.uint32(Mark.missing);
  else writer.uint32(Mark.float).double(amount);
}

function readAmount(reader: Reader): number {
  const mark = reader.uint32();
  if (mark === Mark.missing) return Number.NaN;
  const amount = mark === Mark.float ? reader.double() : mark >>> 1;
  check(amount >= 0 && amount <= LARGEST_AMOUNT, "amount");
  return amount;
}

function writeWords(writer: Writer, words: Int32Array, at: number, count: number): void {
  for (let word = at; word < at + count; word++) writer.sfixed32(words[word]);
}

function readWords(reader: Reader, words: Int32Array, at: number, count: number): void {
  for (let word = at; word < at + count; word++) words[word] = reader.sfixed32();
}

/** Each register in use, as its distance from the last and its rank, and then a zero. */
function writeDistinct(writer: Writer, { registers }: DistinctCount): void {
  for (let register = 0, last = -1; register < REGISTERS; register++) {
    if (registers[register] === 0) continue;
    writer.uint32(register - last).uint32(registers[register]);
    last = register;
  }
  writer.uint32(0);
}

function readDistinct(reader: Reader, { registers }: DistinctCount): void {
  for (let register = -1, step = reader.uint32(); step > 0; step = reader.uint32()) {
    const rank = reader.uint32();
    register += step;
    check(register < REGISTERS && rank <= LARGEST_RANK, "sketch");
    registers[register] = rank;
  }
}

/** Peers come with `addresses`; ports without. */
function writeTop(writer: Writer, { keys, weights, bounds }: TopKeys, addresses?: Int32Array): void {
  for (let place = 0; place < TOP_PLACES; place++) {
    writeAmount(writer, bounds[place]);
    if (bounds[place] === 0) continue;
    writeAmount(writer, weights[place]);
    writer.uint32(keys[place]);
    if (addresses) writeWords(writer, addresses, place * ADDRESS_WORDS, ADDRESS_WORDS);
  }
}

function readTop(reader: Reader, { keys, weights, bounds }: TopKeys, addresses?: Int32Array): void {
  addresses?.fill(0);
  for (let place = 0; place < TOP_PLACES; place++) {
    bounds[place] = readAmount(reader);
    if (bounds[place] === 0) continue;
    weights[place] = readAmount(reader);
    keys[place] = reader.uint32();
    if (addresses) readWords(reader, addresses, place * ADDRESS_WORDS, ADDRESS_WORDS);
    else check(keys[place] >>> 0 <= LARGEST_PORT, "port");
  }
}

function writeRange(writer: Writer, { words, prefixBits }: CoveringRange): void {
  writer.uint32(prefixBits + 1);
  if (prefixBits >= 0) writeWords(writer, words, 0, ADDRESS_WORDS);
}

function readRange(reader: Reader, range: CoveringRange): void {
  range.prefixBits = reader.uint32() - 1;
  check(range.prefixBits <= 32 * ADDRESS_WORDS, "range");
  if (range.prefixBits >= 0) readWords(reader, range.words, 0, ADDRESS_WORDS);
  else range.words.fill(0);
}

function writeWindow(writer: Writer, window: WindowSummary): void {
  writer.uint32(window.view).uint32(window.length);
  writeWords(writer, window.key, 0, WINDOW_KEY_WORDS);
  writer.float(window.evidence);
  writer.sint32(window.firstTime - window.start).sint32(window.lastTime - window.start);
  for (let total = 0; total < TOTALS; total++) writeAmount(writer, window.totals[total]);
  for (const sketch of [window.peers, window.sourcePorts, window.targetPorts]) writeDistinct(writer, sketch);
  writeTop(writer, window.topPeers, window.topPeerAddresses);
  writeTop(writer, window.topSourcePorts);
  writeTop(writer, window.topTargetPorts);
  writeRange(writer, window.sources);
  writeRange(writer, window.probed);
}

/** Windows that end at one time. The first byte tells the layout, which another release may have changed. */
export function encodeWindows(windows: readonly WindowSummary[]): Uint8Array {
  const writer = Writer.create().uint32(TOTALS);
  for (const window of windows) {
    writeWindow(writer.fork(), window);
    writer.ldelim();
  }
  return writer.finish();
}

/** Calls `onWindow` with what is needed to tell whether a window is worth decoding: its key and its evidence. */
export function scanWindows(
  part: Uint8Array,
  onWindow: (key: string, evidence: number, encoded: Uint8Array) => void,
): void {
  if (part[0] !== TOTALS) throw new RefusedMessage("its windows have another layout; run one release on every machine");
  refusing(() => {
    const reader = Reader.create(Buffer.from(part.buffer, part.byteOffset, part.length)).skip(1);
    while (reader.pos < reader.len) {
      const encoded = reader.bytes() as Buffer;
      onWindow(encoded.toString("latin1", 0, KEY_BYTES), encoded.readFloatLE(KEY_BYTES), encoded);
    }
  });
}

const key = new Int32Array(WINDOW_KEY_WORDS);

/** Refills `window` with one that `scanWindows` found, and which ended at `end`. */
export function decodeWindow(encoded: Uint8Array, end: number, window: WindowSummary): void {
  refusing(() => {
    const reader = Reader.create(encoded);
    const [view, length] = [reader.uint32(), reader.uint32()];
    check(view < VIEWS.length && length < WINDOW_LENGTHS.length, "kind");
    readWords(reader, key, 0, WINDOW_KEY_WORDS);
    window.reset(view, length, end - WINDOW_LENGTHS[length].seconds * SECOND, key);
    check(isWindowedProtocol(window.protocol), "protocol");
    window.firstTime = Math.max(0, window.start + reader.skip(EVIDENCE_BYTES).sint32());
    window.lastTime = Math.max(0, window.start + reader.sint32());
    check(Math.min(window.firstTime, window.lastTime) >= window.start - TIME_SLACK, "time");
    for (let total = 0; total < TOTALS; total++) window.totals[total] = readAmount(reader);
    for (const sketch of [window.peers, window.sourcePorts, window.targetPorts]) readDistinct(reader, sketch);
    readTop(reader, window.topPeers, window.topPeerAddresses);
    readTop(reader, window.topSourcePorts);
    readTop(reader, window.topTargetPorts);
    readRange(reader, window.sources);
    readRange(reader, window.probed);
  });
}
