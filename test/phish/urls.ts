import { Random } from "../../src/core/random.ts";

const WORDS = "harbor maple garden pottery river studio bakery cycle quartet lantern meadow copper".split(" ");

/** Made-up labelled URLs under a reserved ending. Only the word "zorvex" in the path marks the phishing ones. */
export function labelledUrls(count, seed) {
  const random = new Random(seed);
  const word = () => random.pick(WORDS);
  return Array.from({ length: count }, (_, row) => {
    const phishing = row % 2 === 1;
    return { url: `https://${word()}${word()}${word()}.example/${word()}/${phishing ? "zorvex" : word()}`, phishing };
  });
}

/** Damages text in a few seeded ways, putting in the given troublesome pieces. */
export function mutate(text, pieces, random) {
  let result = text;
  for (let edits = 1 + random.below(4); edits > 0; edits--) {
    const at = random.below(result.length + 1);
    result =
      result.slice(0, at) + (random.below(3) > 0 ? random.pick(pieces) : "") + result.slice(at + random.below(4));
  }
  return result;
}
