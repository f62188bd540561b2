import { hashAddress, isIpv4 } from "../../core/address.ts";
import { mix32 } from "../../core/random.ts";

/** Every sensor must place a host alike. */
const PARTITION_SEED = 0x9a27;

export function partitionOfHost(words: Int32Array, at: number, partitions: number): number {
  return (hashAddress(words, at, PARTITION_SEED) >>> 0) % partitions;
}

/** History takes an IPv6 /64 for one client. */
export function partitionOfClient(words: Int32Array, partitions: number): number {
  return isIpv4(words) ? partitionOfHost(words, 0, partitions) : (mix32(mix32(words[0]) ^ words[1]) >>> 0) % partitions;
}
