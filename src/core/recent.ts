import { BoundedMap } from "./bounded-map.ts";

/** Values that last while their key keeps recurring. When full, it forgets the key that was silent longest. */
export class Recent<Value> {
  private readonly entries: BoundedMap<string, { value: Value; lastSeen: number }>;

  constructor(
    private readonly lifetime: number,
    private readonly create: () => Value,
    most = 10_000,
  ) {
    this.entries = new BoundedMap(most);
  }

  get evicted(): number {
    return this.entries.evicted;
  }

  get(key: string, now: number): Value {
    const entry = this.entries.get(key);
    const value = entry && Math.abs(now - entry.lastSeen) <= this.lifetime ? entry.value : this.create();
    this.entries.set(key, { value, lastSeen: now });
    return value;
  }
}
