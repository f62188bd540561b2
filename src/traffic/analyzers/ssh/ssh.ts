import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { beginsWith, find, int32, LINE_FEED, textOf } from "../bytes.ts";
import { Cursor } from "../cursor.ts";
import { credentials, LoginAnalyzer } from "../logins/login-analyzer.ts";
import { claimBy } from "../recognise.ts";
import { Authentication } from "./authentication.ts";
import { type Cipher, LENGTH_BYTES, negotiate, type Offer, readOffer } from "./cipher.ts";

const [KEXINIT, NEWKEYS, LAST_PLAIN_TYPE] = [20, 21, 49];
/** The length, the padding's length and the message's type. */
const HEADER_BYTES = 6;
const LONGEST_PACKET = 1 << 18;
const LONGEST_BANNER = 255;

class Peer {
  banner?: string;
  offer?: Offer;
  isEncrypted = false;
  /** Some of its bytes were not captured, so its packets may no longer be found by their lengths. */
  hasGap = false;
  /** What has been seen of an encrypted write, and what is still to come of a packet whose length is known. */
  size = 0;
  owed = 0;
}

/** Follows the key exchange, and then hands the size of each encrypted packet to `Authentication`. */
class SshAnalyzer extends LoginAnalyzer {
  private readonly client = new Peer();
  private readonly server = new Peer();
  private cipher?: Cipher;
  private authentication?: Authentication;

  constructor(connection: Connection) {
    super(connection, "ssh");
  }

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const peer = from.isClient ? this.client : this.server;
    if (peer.banner === undefined) return this.readBanner(bytes, at, end, from, peer);
    return peer.isEncrypted
      ? this.readEncrypted(bytes, at, end, from, peer)
      : this.readPlain(bytes, at, end, from, peer);
  }

  override lose(length: number, from: Sender): void {
    const peer = from.isClient ? this.client : this.server;
    peer.banner ??= "";
    peer.hasGap = true;
    if (!peer.isEncrypted) return;
    peer.size += length;
    peer.owed = 0;
    this.takePacket(peer, from, true);
  }

  override close(): boolean {
    this.authentication?.close(this.connection.lastSeen);
    return this.authentication !== undefined;
  }

  override end(): void {
    this.authentication?.end(this.connection.lastSeen);
  }

  /** A server may send other lines first. */
  private readBanner(bytes: Uint8Array, at: number, end: number, from: Sender, peer: Peer): number {
    const lineEnd = find(bytes, at, end, LINE_FEED);
    if (lineEnd === end && !from.isCut) return at;
    if (beginsWith(bytes, at, end, "ssh-")) peer.banner = textOf(bytes, at, Math.min(lineEnd, at + LONGEST_BANNER));
    else if (from.isClient) this.connection.reject();
    return Math.min(lineEnd + 1, end);
  }

  private readPlain(bytes: Uint8Array, at: number, end: number, from: Sender, peer: Peer): number {
    if (end - at < HEADER_BYTES) return at;
    const [size, type] = [LENGTH_BYTES + (int32(bytes, at) >>> 0), bytes[at + HEADER_BYTES - 1]];
    if (size > LONGEST_PACKET || size % 8 !== 0 || type > LAST_PLAIN_TYPE) {
      if (!peer.hasGap) this.connection.reject();
      // NEWKEYS was among the bytes that were not captured.
      peer.isEncrypted = true;
      return peer.hasGap ? this.readEncrypted(bytes, at, end, from, peer) : end;
    }
    if (type === KEXINIT) {
      if (at + size > end && !from.isCut) return at;
      peer.offer = readOffer(new Cursor(bytes, at + HEADER_BYTES, Math.min(at + size, end)));
      const [client, server] = [this.client.offer, this.server.offer];
      if (client && server) this.cipher = negotiate(client, server);
    }
    peer.isEncrypted = type === NEWKEYS;
    return at + size;
  }

  /** Where lengths are encrypted, a packet is taken to end where a write does. */
  private readEncrypted(bytes: Uint8Array, at: number, end: number, from: Sender, peer: Peer): number {
    const { cipher } = this;
    if (cipher?.showsLength && !peer.hasGap && peer.owed === 0) {
      if (end - at < LENGTH_BYTES) return at;
      peer.owed = LENGTH_BYTES + (int32(bytes, at) >>> 0) + cipher.tag;
      if (peer.owed > LONGEST_PACKET) this.connection.reject();
    }
    const [available, isCounted] = [end + from.missing - at, peer.owed > 0];
    const taken = isCounted ? Math.min(peer.owed, available) : available;
    peer.size += taken;
    if (isCounted) peer.owed -= taken;
    if (isCounted ? peer.owed === 0 : from.isPushed) this.takePacket(peer, from, taken === available && from.isPushed);
    return at + taken;
  }

  private takePacket(peer: Peer, { isClient, time }: Sender, endsWrite: boolean): void {
    this.authentication ??= new Authentication(
      this.cipher,
      this.client.banner ?? "",
      this.server.banner ?? "",
      (outcome, method, when, typed) => {
        this.report({ ...credentials("", undefined, method), ...(typed && { typed }) }, outcome, when);
        if (outcome === "succeeded") this.connection.stop();
      },
    );
    if (isClient) this.authentication.takeRequest(peer.size, time);
    else this.authentication.takeAnswer(peer.size, time, endsWrite);
    peer.size = 0;
  }
}

export const SSH: AppProtocol = {
  name: "ssh",
  gives: "login",
  recurs: true,
  recognise(bytes, at, end, fromClient) {
    const side = fromClient ? Claim.client : Claim.server;
    return (
      claimBy("ssh-2.", bytes, at, end, side) ||
      claimBy("ssh-1.99", bytes, at, end, side) ||
      claimBy("ssh-1.", bytes, at, end, Claim.opaque)
    );
  },
  open: (connection) => new SshAnalyzer(connection),
};
