const MOST_KEPT = 10_000;

/** Values that last while their key keeps recurring. When full, it forgets the key that was silent longest. */
export class Recent<Value> {
  private readonly entries = new Map<string, { value: Value; lastSeen: number }>();

  constructor(
    private readonly lifetime: number,
    private readonly create: () => Value,
  ) {}

  get(key: string, now: number): Value {
    const { entries } = this;
    const entry = entries.get(key);
    const value = entry && Math.abs(now - entry.lastSeen) <= this.lifetime ? entry.value : this.create();
    entries.delete(key);
    entries.set(key, { value, lastSeen: now });
    const [stalest] = entries.size > MOST_KEPT ? entries.keys() : [];
    if (stalest !== undefined) entries.delete(stalest);
    return value;
  }
}
