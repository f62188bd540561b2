import type { Block } from "./block.ts";

/** Addresses change hands, so a range that stays clean for this long after a block starts afresh. */
const MEMORY_MS = 7 * 86_400_000;

const endOf = ({ lifted, expires }: Block): number => lifted ?? expires;

/** Which of a range's offences the evidence of that time belongs to, given its blocks so far. */
export function offenceAt(evidence: number, blocks: readonly Block[]): number {
  const counted = blocks
    .filter(({ offences, lifted }) => Number.isSafeInteger(offences) || lifted !== undefined)
    .sort((a, b) => endOf(a) - endOf(b));
  const same = counted.find((block) => evidence <= endOf(block));
  const { offences = 0, lifted, expires = 0 } = same ?? counted.at(-1) ?? {};
  if (lifted !== undefined || evidence - expires > MEMORY_MS) return 1;
  return same ? offences : offences + 1;
}
