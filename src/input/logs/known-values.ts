import type { Line } from "./line.ts";

const [EQUALS, QUOTE] = Buffer.from('="');

/** A place holds these words, and then the whole words of its stretch. */
enum Word {
  /** The stretch's length in the top byte, and below it the bytes after its last whole word. */
  rest,
  /** The hash of the last stretch that was not found here. */
  missed,
  text,
}

/**
 * Remembers what stretches of lines stand for. Logs repeat their values, and making a string costs more than all else
 * in a line. A stretch gets a place only when it comes again, so those that never do displace nothing and are not kept.
 */
export class KnownValues<Value> {
  private readonly width: number;
  private readonly words: Int32Array;
  private readonly values: Value[];
  private readonly empty: Value;
  private readonly shift: number;

  /** `places` is a power of two, and `longest` is below 256. */
  constructor(
    places: number,
    private readonly longest: number,
    private readonly convert: (text: string) => Value,
    private readonly encoding: BufferEncoding = "latin1",
  ) {
    this.width = Word.text + (longest >> 2);
    this.words = new Int32Array(places * this.width);
    this.empty = convert("");
    this.values = new Array<Value>(places).fill(this.empty);
    this.shift = Math.clz32(places - 1);
  }

  of(line: Line, from: number, to: number): Value {
    const { words } = this;
    const length = to - from;
    if (length === 0) return this.empty;
    if (length > this.longest) return this.read(line, from, to);
    const whole = length >> 2;
    const rest = (length << 24) | (line.word(from + 4 * whole) & ~(-1 << (8 * (length & 3))));
    const hash = line.hash(from, whole, rest);
    const place = hash >>> this.shift;
    const at = place * this.width;
    if (words[at + Word.rest] === rest && line.holds(from, whole, words, at + Word.text)) return this.values[place];
    const value = this.read(line, from, to);
    // Nothing is masked yet, and a query, a form or JSON may hold a password.
    if (words[at + Word.missed] === hash && line.find(EQUALS, QUOTE, from, to) === to) {
      words[at + Word.rest] = rest;
      for (let word = 0; word < whole; word++) words[at + Word.text + word] = line.word(from + 4 * word);
      this.values[place] = value;
    }
    words[at + Word.missed] = hash;
    return value;
  }

  private read({ bytes }: Line, from: number, to: number): Value {
    return this.convert(bytes.toString(this.encoding, from, to));
  }
}
