import { createCipheriv, createDecipheriv, createHmac } from "node:crypto";

export interface QuicVersion {
  readonly salt: Buffer;
  /** Begins the labels of its keys. */
  readonly label: string;
  /** The packet type of an Initial. */
  readonly initialType: number;
}

const version = (salt: string, label = "quic", initialType = 0): QuicVersion => ({
  salt: Buffer.from(salt, "hex"),
  label,
  initialType,
});
const drafts = (first: number, last: number, known: QuicVersion): [number, QuicVersion[]][] =>
  Array.from({ length: last - first + 1 }, (_, offset) => [(0xff000000 + first + offset) | 0, [known]]);

const ONE = version("38762cf7f55934b34d179ae6a4c80cadccbb7f0a");
const DRAFT_29 = version("afbfec289993d24c9e9786f19c6111e04390a899");
const DRAFT_23 = version("c3eef712c72ebb5a11a7d2432bb46365bef9f502");

/** By the signed number in the header: RFC 9000, RFC 9369, and the drafts that were deployed, Meta's among them. */
const VERSIONS = new Map([
  [1, [ONE]],
  [0x6b3343cf, [version("0dede3def700a6db819381be6e269dcbf9bd2ed9", "quicv2", 1)]],
  ...drafts(33, 34, ONE),
  ...drafts(29, 32, DRAFT_29),
  ...drafts(23, 28, DRAFT_23),
  [0xfaceb002 | 0, [DRAFT_23]],
]);
const ANY_VERSION = [ONE, DRAFT_29];

/** Those whose keys a packet may have. A reserved number asks for the server's versions, under the keys of a real one. */
export function versionsOf(number: number): readonly QuicVersion[] | undefined {
  return (number & 0x0f0f0f0f) === 0x0a0a0a0a ? ANY_VERSION : VERSIONS.get(number);
}

const TAG_BYTES = 16;
const SAMPLE = { offset: 4, bytes: 16 };

/** TLS 1.3's HKDF-Expand-Label, for at most one block. Node's HKDF cannot skip the extraction. */
function expand(secret: Buffer, label: string, length: number): Buffer {
  const info = `\0${String.fromCharCode(length, label.length + 6)}tls13 ${label}\0\x01`;
  return createHmac("sha256", secret).update(info, "latin1").digest().subarray(0, length);
}

/** The keys of a client's Initial packets, which anyone can derive from the first one's header (RFC 9001, section 5). */
export class InitialKeys {
  private readonly key: Buffer;
  private readonly iv: Buffer;
  private readonly headerKey: Buffer;

  constructor({ salt, label }: QuicVersion, connectionId: Uint8Array) {
    const secret = expand(createHmac("sha256", salt).update(connectionId).digest(), "client in", 32);
    this.key = expand(secret, `${label} key`, 16);
    this.iv = expand(secret, `${label} iv`, 12);
    this.headerKey = expand(secret, `${label} hp`, 16);
  }

  /** The frames of a packet whose number begins at `numberAt`, or undefined if these are not its keys. */
  decrypt(packet: Uint8Array, numberAt: number): Uint8Array | undefined {
    const sampleAt = numberAt + SAMPLE.offset;
    if (sampleAt + SAMPLE.bytes > packet.length) return undefined;
    const mask = createCipheriv("aes-128-ecb", this.headerKey, null).update(
      packet.subarray(sampleAt, sampleAt + SAMPLE.bytes),
    );
    const first = packet[0] ^ (mask[0] & 15);
    const numberBytes = (first & 3) + 1;
    const [header, nonce] = [Buffer.from(packet.subarray(0, numberAt + numberBytes)), Buffer.from(this.iv)];
    header[0] = first;
    for (let at = 0; at < numberBytes; at++) {
      header[numberAt + at] ^= mask[1 + at];
      nonce[nonce.length - numberBytes + at] ^= header[numberAt + at];
    }
    const decipher = createDecipheriv("aes-128-gcm", this.key, nonce)
      .setAAD(header)
      .setAuthTag(packet.subarray(-TAG_BYTES));
    const frames = decipher.update(packet.subarray(header.length, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      return undefined;
    }
    return new Uint8Array(frames.buffer, frames.byteOffset, frames.length);
  }
}
