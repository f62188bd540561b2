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
