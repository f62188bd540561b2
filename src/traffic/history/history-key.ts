import { ADDRESS_WORDS } from "../../core/address.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { FlowKey } from "../flow-index.ts";
import { isGroupedSource } from "../windows/window-key.ts";

/** Whose record is meant: a source's, a service's, or that of the source as a client of the service. */
export enum Scope {
  source = 1,
  service = 2,
  client = 3,
}

/** The index takes a key and its reverse for one. With this source port, no key's reverse is another key. */
const NO_PORT = 0xffff;

/** A source, a server, a protocol and a port. `of` gives the key of one scope, valid until the next call. */
export class HistoryKey {
  private readonly key: FlowKey = {
    addresses: new Int32Array(2 * ADDRESS_WORDS),
    sourcePort: NO_PORT,
    destinationPort: 0,
    protocol: 0,
  };
  private readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  /** As they were given to `set`. */
  given: Int32Array = this.addresses;
  private protocol = 0;
  private port = 0;

  /** An IPv6 source is its /64, as in the host windows. */
  set(addresses: Int32Array, protocol: number, port: number): this {
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) this.addresses[word] = addresses[word];
    if (isGroupedSource(addresses, 0)) this.addresses[SOURCE + 2] = this.addresses[SOURCE + 3] = 0;
    this.given = addresses;
    this.protocol = protocol;
    this.port = Math.min(port, NO_PORT - 1);
    return this;
  }

  of(scope: Scope): FlowKey {
    const { key, addresses } = this;
    for (let word = 0; word < ADDRESS_WORDS; word++) {
      key.addresses[SOURCE + word] = scope & Scope.source ? addresses[SOURCE + word] : 0;
      key.addresses[DESTINATION + word] = scope & Scope.service ? addresses[DESTINATION + word] : 0;
    }
    key.protocol = scope & Scope.service ? this.protocol : 0;
    key.destinationPort = scope & Scope.service ? this.port : 0;
    return key;
  }
}
