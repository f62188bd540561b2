import { ADDRESS_WORDS, formatAddress } from "../../core/address.ts";
import { mix32 } from "../../core/random.ts";
import { readAddressText } from "../../core/read-address.ts";
import type { Cells } from "./cells.ts";

const PLACES = 1 << 12;

const words = new Int32Array(ADDRESS_WORDS);
/** The addresses that were spelled lately, each in the place of its hash. */
const known = new Int32Array(PLACES * ADDRESS_WORDS);
const texts = new Array<string>(PLACES).fill(formatAddress(words));

function spell(): string {
  const place = mix32(words[1] ^ words[3]) & (PLACES - 1);
  let differs = 0;
  for (let word = 0, at = place * ADDRESS_WORDS; word < ADDRESS_WORDS; word++, at++) {
    differs |= known[at] ^ words[word];
    known[at] = words[word];
  }
  if (differs !== 0) texts[place] = formatAddress(words);
  return texts[place];
}

/** The address as Weir spells it; undefined if the text is none. */
export const addressIn = (text: string): string | undefined => (readAddressText(text, words, 0) ? spell() : undefined);

export const addressAt = (cells: Cells, place: number): string | undefined =>
  cells.address(place, words, 0) ? spell() : undefined;
