/** An iterator pins the tables that its map has outgrown, so one is kept only for this many changes. */
const ITERATOR_LIFE = 1024;

/** A map of at most `most` entries. When it is full, the one that was set longest ago goes. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  /** How many entries have gone for lack of room. */
  evicted = 0;
  /** A new iterator would pass over every deleted entry again. */
  private oldest?: Iterator<[Key, Value]>;
  private changes = 0;

  constructor(
    private readonly most: number,
    private readonly onEvict?: (value: Value, key: Key) => void,
  ) {
    super();
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (++this.changes % ITERATOR_LIFE === 0) this.oldest = undefined;
    if (this.size > this.most) this.evictOldest();
    return this;
  }

  /** The key's value, made if there is none. Either way it becomes the newest. */
  use(key: Key, create: () => Value): Value {
    const value = this.get(key) ?? create();
    this.set(key, value);
    return value;
  }

  private evictOldest(): void {
    this.oldest ??= this.entries();
    const [key, value] = this.oldest.next().value;
    this.delete(key);
    this.evicted++;
    this.onEvict?.(value, key);
  }
}
