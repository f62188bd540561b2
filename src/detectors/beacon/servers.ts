import { hashAddress } from "../../core/address.ts";
import type { Domain } from "../compromise/domain.ts";

/** What is known of an address on the Internet. */
export interface Server {
  readonly hash: number;
  /** The latest domain that a look-up, a TLS hello or a request gave it. */
  domain: Domain;
  /** Its clients name it in their hellos or requests, which then stand for their connections. */
  isAskedByName: boolean;
  contacted: boolean;
}

/** The addresses that have names. Each has two places to choose from, and takes the one that was written earlier. */
export class Servers {
  private places: (Server | undefined)[] = [];

  /** `size` is a power of two. */
  constructor(private readonly size: number) {}

  find(words: Int32Array, at: number): Server | undefined {
    const { places } = this;
    if (places.length === 0) return undefined;
    const hash = hashAddress(words, at, 0);
    const place = hash & (this.size - 2);
    return places[place]?.hash === hash
      ? places[place]
      : places[place + 1]?.hash === hash
        ? places[place + 1]
        : undefined;
  }

  name(words: Int32Array, at: number, domain: Domain): Server {
    if (this.places.length === 0) this.places = new Array(this.size).fill(undefined);
    const hash = hashAddress(words, at, 0);
    const server = this.find(words, at) ?? { hash, domain, isAskedByName: false, contacted: false };
    const place = hash & (this.size - 2);
    if (this.places[place] !== server) [this.places[place], this.places[place + 1]] = [server, this.places[place]];
    server.domain = domain;
    return server;
  }
}
