import { ADDRESS_WORDS, formatAddress, hashAddress } from "../../core/address.ts";

export interface AddressCount {
  address: string;
  packets: number;
}

const LISTED_ADDRESSES = 5;
const SLOTS = 1 << 16;
const PROBES = 4;

/** Finds the busiest addresses in fixed memory: a newcomer with no free slot wears down the weakest holder. */
export class BusiestAddresses {
  private readonly addresses = new Int32Array(SLOTS * ADDRESS_WORDS);
  private readonly counts = new Float64Array(SLOTS);

  add(words: Int32Array, at: number): void {
    const { addresses, counts } = this;
    const first = hashAddress(words, at, 0);
    let weakest = first & (SLOTS - 1);
    for (let probe = 0; probe < PROBES; probe++) {
      const slot = (first + probe) & (SLOTS - 1);
      let word = 0;
      while (word < ADDRESS_WORDS && addresses[slot * ADDRESS_WORDS + word] === words[at + word]) word++;
      if (word === ADDRESS_WORDS) {
        counts[slot]++;
        return;
      }
      if (counts[slot] < counts[weakest]) weakest = slot;
    }
    if (--counts[weakest] > 0) return;
    counts[weakest] = 1;
    for (let word = 0; word < ADDRESS_WORDS; word++) addresses[weakest * ADDRESS_WORDS + word] = words[at + word];
  }

  list(): AddressCount[] {
    const { addresses, counts } = this;
    return [...counts.keys()]
      .filter((slot) => counts[slot] > 0)
      .sort((a, b) => counts[b] - counts[a])
      .slice(0, LISTED_ADDRESSES)
      .map((slot) => ({ address: formatAddress(addresses, slot * ADDRESS_WORDS), packets: counts[slot] }));
  }
}
