import { isIpv4, Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import type { Service } from "./service.ts";

export const LONGEST_BLOCK_SECONDS = 365 * 86_400;
export const MOST_BLOCKS = 50_000;
const WIDEST = { ipv4: 96 + 8, ipv6: 16 };

/** A decision to drop one range's packets for a while. Times are milliseconds since 1970 on this host's clock. */
export interface Block {
  /** An address or range, spelt as `Network` spells it. A range has one block at a time on each service. */
  readonly address: string;
  /** Absent for the whole host, with all that it forwards for. */
  readonly service?: Service;
  /** `detector`, `manual`, or the name of whatever else asked for it. */
  readonly origin: string;
  readonly reason: string;
  readonly incidentId?: string;
  /** For a detector's block: 1 for the range's first offence, 2 for the next, and so on. */
  readonly offences?: number;
  readonly created: number;
  readonly expires: number;
  /** When an operator removed it. The record stays so that the detector does not put the block straight back. */
  readonly lifted?: number;
}

/** Two blocks with one key are one block. */
export function keyOf({ address, service }: Pick<Block, "address" | "service">): string {
  if (!service) return address;
  return `${address} ${service.protocol} ${service.port}${service.target === undefined ? "" : ` ${service.target}`}`;
}

export function isActive(block: Block, now = Date.now()): boolean {
  return block.lifted === undefined && block.expires > now;
}

/** Parses a range to block, refusing one so wide that it must be a slip. */
export function parseBlockRange(text: string): Network {
  const network = Network.parse(text);
  if (network.prefixBits < (isIpv4(network.words) ? WIDEST.ipv4 : WIDEST.ipv6)) {
    throw new InputError(`${text} is too wide to block; the widest ranges are /8 for IPv4 and /16 for IPv6`);
  }
  return network;
}
