import { hashAddress } from "../../core/address.ts";
import type { Domain } from "../compromise/domain.ts";

/** What is known of an address on the Internet. */
export interface Server {
  /** The latest domain that a look-up, a TLS hello or a request gave it. */
  domain: Domain;
  /** Its clients name it in their hellos or requests, which then stand for their connections. */
  isAskedByName: boolean;
  contacted: boolean;
}

/** The addresses that have names. Each has two places to choose from, and takes the one that was written earlier. */
export class Servers {
  private readonly hashes: Int32Array;
  /** Beside the hashes, so that a search reads no server but the one that it finds. */
  private places: (Server | undefined)[] = [];

  /** `size` is a power of two. */
  constructor(private readonly size: number) {
    this.hashes = new Int32Array(size);
  }

  find(words: Int32Array, at: number): Server | undefined {
    return this.places.length === 0 ? undefined : this.withHash(hashAddress(words, at, 0));
  }

  name(words: Int32Array, at: number, domain: Domain): Server {
    if (this.places.length === 0) this.places = new Array(this.size).fill(undefined);
    const { hashes, places } = this;
    const hash = hashAddress(words, at, 0);
    const server = this.withHash(hash) ?? { domain, isAskedByName: false, contacted: false };
    const place = hash & (this.size - 2);
    if (places[place] !== server) {
      hashes[place + 1] = hashes[place];
      places[place + 1] = places[place];
      hashes[place] = hash;
      places[place] = server;
    }
    server.domain = domain;
    return server;
  }

  private withHash(hash: number): Server | undefined {
    const { hashes, places } = this;
    const place = hash & (this.size - 2);
    return hashes[place] === hash ? places[place] : hashes[place + 1] === hash ? places[place + 1] : undefined;
  }
}
