/** Sets `key` as the newest entry, and returns whether the oldest had to go. */
export function setWithin<Key, Value>(map: Map<Key, Value>, most: number, key: Key, value: Value): boolean {
  map.delete(key);
  map.set(key, value);
  return map.size > most && map.delete(map.keys().next().value as Key);
}
