const MOST_TEXTS = 1 << 12;
const LONGEST_TEXT = 512;

/**
 * What has been worked out of texts. Traffic repeats its names, paths and agents, and a string that is met again is found
 * without being read. When it is full it starts afresh, which costs less than keeping an order.
 */
export class Remembered<Value> {
  private readonly values = new Map<string, Value>();
  /** Texts come in runs. */
  private lastText = "";
  private lastValue?: Value;

  constructor(private readonly most = MOST_TEXTS) {}

  get(text: string): Value | undefined {
    if (text === this.lastText) return this.lastValue;
    const value = text.length > LONGEST_TEXT ? undefined : this.values.get(text);
    if (value !== undefined) {
      this.lastText = text;
      this.lastValue = value;
    }
    return value;
  }

  /** False if the text is too long to keep. */
  set(text: string, value: Value): boolean {
    if (text.length > LONGEST_TEXT) return false;
    if (this.values.size === this.most) this.values.clear();
    this.values.set(text, value);
    this.lastText = text;
    this.lastValue = value;
    return true;
  }

  get size(): number {
    return this.values.size;
  }
}

export function remembering<Value>(convert: (text: string) => Value): (text: string) => Value {
  const known = new Remembered<Value>();
  return (text) => {
    const found = known.get(text);
    if (found !== undefined) return found;
    const value = convert(text);
    known.set(text, value);
    return value;
  };
}
