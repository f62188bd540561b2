import { ADDRESS_WORDS, IPV4_MARK } from "../../../core/address.ts";
import { addressText } from "../../conversations/address-text.ts";
import { int32, lowerCase, textOf, uint16 } from "../bytes.ts";

export const HEADER_BYTES = 12;
const LONGEST_NAME = 255;
const LONGEST_LABEL = 63;
const POINTER = 0xc0;
const POINTER_BITS = 0x3fff;
const MOST_POINTERS = 64;
const MOST_QUESTIONS = 64;
const DOT = 0x2e;
/** A bit for each of query, status, notify and update. */
const OPCODES = 0b110101;
/** mDNS uses the top bit of the class as a flag. */
const CLASS_BITS = 0x7fff;
const CLASSES = [1, 3, 4, 254, 255];
/** After a record's name: its type, class, lifetime and length. */
const RECORD_FIELDS = 10;
const [A, TXT, AAAA, SPF] = [1, 16, 28, 99];
/** Where the name stands in the data of NS, CNAME, SOA, PTR, MX, SRV and DNAME records. */
const NAME_OFFSETS = new Map([2, 5, 6, 12, 39].map((type) => [type, 0])).set(15, 2).set(33, 6);

/** Steps through a DNS message. One instance is reused, and makes text only when asked. */
export class DnsMessage {
  id = 0;
  isResponse = false;
  result = 0;
  questions = 0;
  answers = 0;
  /** Of the question or record that was read last. */
  type = 0;
  private nameAt = 0;
  private nameLength = 0;
  private readonly name = new Uint8Array(LONGEST_NAME + 1);
  private readonly address = new Int32Array(ADDRESS_WORDS);
  private bytes: Uint8Array = this.name;
  private start = 0;
  private end = 0;
  private at = 0;
  private data = 0;

  /** False unless the header is one that DNS could have. */
  open(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start < HEADER_BYTES) return false;
    const flags = bytes[start + 2];
    this.questions = uint16(bytes, start + 4);
    this.answers = uint16(bytes, start + 6);
    this.isResponse = flags >= 0x80;
    if (this.questions > MOST_QUESTIONS || !((OPCODES >> ((flags >> 3) & 15)) & 1)) return false;
    this.id = uint16(bytes, start);
    this.result = bytes[start + 3] & 15;
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    this.at = start + HEADER_BYTES;
    return true;
  }

  /** The first question, or where there is none the first answer, reads as DNS. */
  beginsWell(): boolean {
    const isSound =
      this.questions > 0
        ? this.nextQuestion()
        : this.isResponse && this.answers > 0 && this.nextRecord() && this.readRecordName();
    const fields = this.questions > 0 ? this.at - 4 : this.data - RECORD_FIELDS;
    return isSound && this.type !== 0 && CLASSES.includes(uint16(this.bytes, fields + 2) & CLASS_BITS);
  }

  nextQuestion(): boolean {
    this.nameAt = this.at;
    const at = this.readName(this.at);
    if (at + 4 > this.end) return false;
    this.type = uint16(this.bytes, at);
    this.at = at + 4;
    return true;
  }

  /** Its name is passed over, since it is seldom wanted. */
  nextRecord(): boolean {
    const { bytes, end } = this;
    let { at } = this;
    this.nameAt = at;
    while (at < end && bytes[at] !== 0 && bytes[at] <= LONGEST_LABEL) at += 1 + bytes[at];
    at += bytes[at] >= POINTER ? 2 : bytes[at] === 0 ? 1 : end;
    if (at + RECORD_FIELDS > this.end) return false;
    this.type = uint16(this.bytes, at);
    this.data = at + RECORD_FIELDS;
    this.at = this.data + uint16(this.bytes, at + 8);
    return this.at <= this.end;
  }

  readRecordName(): boolean {
    return this.readName(this.nameAt) <= this.end;
  }

  /** Of the name's first two labels, which is enough to look for a name that is mostly absent. */
  labelHash(): number {
    const { bytes, end } = this;
    let hash = 0;
    for (let at = this.nameAt, labels = 0, pointers = 0; labels < 2 && at + 1 < end && bytes[at] !== 0; ) {
      if (bytes[at] >= POINTER && pointers++ < MOST_POINTERS) at = this.start + (uint16(bytes, at) & POINTER_BITS);
      else {
        const labelEnd = Math.min(at + 1 + bytes[at], end);
        for (labels++; at < labelEnd; at++) hash = (Math.imul(hash, 31) + lowerCase(bytes[at])) | 0;
      }
    }
    return hash;
  }

  nameText(): string {
    return textOf(this.name, 0, this.nameLength);
  }

  nameIs(text: string): boolean {
    const { name, nameLength } = this;
    if (text.length !== nameLength) return false;
    for (let at = 0; at < nameLength; at++) if (name[at] !== text.charCodeAt(at)) return false;
    return true;
  }

  /** What the last record says. Its own name is forgotten. */
  dataText(): string {
    const { bytes, data, at: end, type, address } = this;
    if ((type === A && end - data === 4) || (type === AAAA && end - data === 16)) {
      address[0] = address[1] = 0;
      address[2] = IPV4_MARK;
      for (let at = data; at < end; at += 4) address[ADDRESS_WORDS - (end - at) / 4] = int32(bytes, at);
      return addressText(address, 0);
    }
    if (type === TXT || type === SPF) {
      let text = "";
      for (let at = data; at < end; at += 1 + bytes[at])
        text += textOf(bytes, at + 1, Math.min(end, at + 1 + bytes[at]));
      return text;
    }
    const offset = NAME_OFFSETS.get(type);
    return offset !== undefined && this.readName(data + offset) <= end ? this.nameText() : textOf(bytes, data, end);
  }

  /** Returns the place after the name, which is beyond the end if the name is broken. */
  private readName(from: number): number {
    const { bytes, name, end } = this;
    let after = -1;
    let length = 0;
    for (let at = from, pointers = 0; at < end; ) {
      const size = bytes[at++];
      if (size === 0) {
        this.nameLength = length > 0 ? length - 1 : 0;
        return after < 0 ? at : after;
      }
      if (size >= POINTER && at < end && pointers++ < MOST_POINTERS) {
        if (after < 0) after = at + 1;
        at = this.start + (uint16(bytes, at - 1) & POINTER_BITS);
        continue;
      }
      if (size > LONGEST_LABEL || at + size > end || length + size >= LONGEST_NAME) break;
      for (const labelEnd = at + size; at < labelEnd; at++) name[length++] = lowerCase(bytes[at]);
      name[length++] = DOT;
    }
    return end + 1;
  }
}
