import { SEQUENCES, type Spelling, STEPS_PER_NAT, SYMBOLS, sequencesOf } from "../../phish/features/spelling.ts";

/** How many sightings of a context it takes to outweigh what the shorter context predicts. */
const SMOOTHING = 12;
const LARGEST_BYTE = 255;

/** The chance of each sequence's last character, smoothed towards ever shorter contexts. */
function chances(counts: Float32Array): Float32Array {
  if (counts.length === 1) return Float32Array.of(1 / SYMBOLS);
  const shorterCounts = new Float32Array(counts.length / SYMBOLS);
  for (let at = 0; at < counts.length; at++) shorterCounts[at % shorterCounts.length] += counts[at];
  const shorter = chances(shorterCounts);
  const result = new Float32Array(counts.length);
  for (let start = 0; start < counts.length; start += SYMBOLS) {
    let seen = SMOOTHING;
    for (let at = start; at < start + SYMBOLS; at++) seen += counts[at];
    for (let at = start; at < start + SYMBOLS; at++)
      result[at] = (counts[at] + SMOOTHING * shorter[at % shorter.length]) / seen;
  }
  return result;
}

export function fitSpelling(legitimate: readonly string[], phishing: readonly string[]): Spelling {
  const spelling = new Uint8Array(2 * SEQUENCES);
  for (const [side, names] of [legitimate, phishing].entries()) {
    const counts = new Float32Array(SEQUENCES);
    for (const name of names) for (const sequence of sequencesOf(name)) counts[sequence]++;
    chances(counts).forEach((chance, sequence) => {
      spelling[2 * sequence + side] = Math.min(LARGEST_BYTE, Math.round(-Math.log(chance) * STEPS_PER_NAT));
    });
  }
  return spelling;
}
