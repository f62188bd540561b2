import { doubled, outline, shortened, sketch, swapped } from "./look-alikes.ts";
import { WordFinder, words } from "./word-finder.ts";

export interface Brand {
  readonly name: string;
  readonly domains: readonly string[];
}

export interface Imitation {
  readonly brand: Brand;
  readonly word: string;
  /** Spelt with look-alike, doubled or swapped letters, which is no accident; a dropped letter may make another word. */
  readonly disguised: boolean;
}

/** Shorter names occur inside other words by chance, so they count only when they stand alone. */
const SHORTEST_INSIDE_WORD = 6;
const SHORTEST_MISSPELT = 6;
const SHORTEST_DISGUISED = 4;
const LONGEST_NAME = 63;
const LONG_WORDS = new RegExp(`[^.-]{${SHORTEST_DISGUISED},}`, "g");

type Respelling = Omit<Imitation, "word">;

interface Respellings {
  readonly byOutline: Map<string, Respelling>;
  readonly sketches: Set<number>;
}

/** The same for a name and for all its respellings, although "rn" has the outline of "m" and "vv" that of "w". */
const initialOf = (shape: string): string => (shape[0] === "r" ? "m" : shape[0] === "v" ? "w" : shape[0]);

/** Finds the brands that a text names or imitates. */
export class Brands {
  readonly all: readonly Brand[];
  private readonly byName: Map<string, Brand>;
  private readonly names: WordFinder;
  /** Filled as each initial is met, since listing every respelling would delay the first verdict. */
  private readonly respellings = new Map<string, Respellings>();
  private initials?: readonly string[];

  /** A line without a colon goes on with the domains of the one before. */
  constructor(lines: string) {
    this.all = lines.split(/\n(?=.*:)/).flatMap((line) => {
      const [names, domains = []] = line.split(":").map(words);
      return names.filter((name) => name.length <= LONGEST_NAME).map((name) => ({ name, domains }));
    });
    this.byName = new Map(this.all.map((brand) => [brand.name, brand]));
    this.names = new WordFinder([...this.byName.keys()], SHORTEST_INSIDE_WORD);
  }

  /** A brand that lower-case `text` names, other than the owner of `domain`. */
  borrowed(text: string, domain: string): Brand | undefined {
    for (const name of this.names.find(text)) {
      const brand = this.byName.get(name);
      if (!brand?.domains.includes(domain)) return brand;
    }
    return undefined;
  }

  /** A word among a host's labels that resembles a brand's name without being it. */
  imitated(labels: string): Imitation | undefined {
    for (const word of labels.match(LONG_WORDS) ?? []) {
      const found = this.respellingLike(word);
      if (!found || this.byName.has(word)) continue;
      const mayBeWord = word.length < SHORTEST_MISSPELT && /^[a-z]+$/.test(word);
      return { brand: found.brand, word, disguised: found.disguised && !mayBeWord };
    }
    return undefined;
  }

  private respellingLike(word: string): Respelling | undefined {
    const quick = sketch(word);
    if (quick >= 0 && !this.respellingsFrom(initialOf(outline(word[0]))).sketches.has(quick)) return undefined;
    const shape = outline(word);
    return this.respellingsFrom(initialOf(shape)).byOutline.get(shape);
  }

  private respellingsFrom(initial: string): Respellings {
    let found = this.respellings.get(initial);
    if (found) return found;
    found = { byOutline: new Map(), sketches: new Set() };
    this.initials ??= this.all.map(({ name }) => initialOf(outline(name[0])));
    const brands = this.all.filter((_, at) => this.initials?.[at] === initial);
    // Where two kinds give one outline, the later is the likelier.
    for (const [shortest, spellings, disguised] of [
      [SHORTEST_MISSPELT, shortened, false],
      [SHORTEST_MISSPELT, (name: string) => [...doubled(name), ...swapped(name)], true],
      [SHORTEST_DISGUISED, (name: string): string[] => [name], true],
    ] as const) {
      for (const brand of brands.filter(({ name }) => name.length >= shortest)) {
        for (const shape of spellings(brand.name).map(outline)) {
          found.byOutline.set(shape, { brand, disguised });
          found.sketches.add(sketch(shape));
        }
      }
    }
    this.respellings.set(initial, found);
    return found;
  }
}
