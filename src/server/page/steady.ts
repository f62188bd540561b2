import { useRef, useState } from "preact/hooks";

/** Whether the pointer is on an element, which takes the second value as its props. */
export function usePointed() {
  const [pointed, setPointed] = useState(false);
  const track = (inside: boolean) => (event: PointerEvent) => setPointed(inside && event.pointerType !== "touch");
  return [pointed, { onPointerEnter: track(true), onPointerLeave: track(false) }] as const;
}

/** `value` as it was when `held` began. */
export function useHeld<Value>(value: Value, held: boolean): Value {
  const kept = useRef(value);
  if (!held) kept.current = value;
  return kept.current;
}

/** While `held`, rows keep their places: each is brought up to date, one that has gone stays, and new ones wait. */
export function useSteadyRows<Row>(rows: readonly Row[], keyOf: (row: Row) => string, held: boolean) {
  const fresh = new Map(rows.map((row) => [keyOf(row), row]));
  return useHeld(rows, held).map((row) => {
    const key = keyOf(row);
    return { key, row: fresh.get(key) ?? row, gone: !fresh.has(key) };
  });
}
