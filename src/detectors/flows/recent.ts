const MOST_KEPT = 10_000;
/** Finding a map's first key means passing over all that were deleted, so it is not done for each. */
const FORGOTTEN_AT_ONCE = MOST_KEPT / 10;

/** Values that last while their key keeps recurring. When full, it forgets the keys that were silent longest. */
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
    if (entries.size > MOST_KEPT) this.forgetStalest();
    return value;
  }

  private forgetStalest(): void {
    for (const key of [...this.entries.keys()].slice(0, FORGOTTEN_AT_ONCE)) this.entries.delete(key);
  }
}
