import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Mark } from "../../respond/report.ts";
import type { IgnoreRule } from "../../respond/silence/ignore-rules.ts";
import type { BlockChange } from "../api.ts";
import { call, NO_ANSWER, type Polled, usePolled } from "./client.ts";
import { sentence } from "./format.ts";
import type { Query } from "./route.ts";

const TIMEOUT_MS = 15_000;

/** What came of the last thing that the operator did. */
export interface Outcome {
  readonly text: string;
  /** A change of blocks, which is done only once the firewall has it. */
  readonly change?: BlockChange;
  readonly undo?: () => void;
}

/** Every change that the page can make to the store. */
export function useChanges() {
  const [outcome, setOutcome] = useState<Outcome>();
  const underWay = useRef(new Set<string>());

  /** Resolves to whether it worked. A failure keeps `undo`, so that it can be tried again. */
  const post = async <Answer>(route: string, query: Query, tell: (answer: Answer) => Outcome, undo?: () => void) => {
    const key = JSON.stringify([route, query]);
    if (underWay.current.has(key)) return false;
    underWay.current.add(key);
    try {
      setOutcome(tell(await call<Answer>("POST", route, { query, signal: AbortSignal.timeout(TIMEOUT_MS) })));
      return true;
    } catch (error) {
      const { message } = error as Error;
      setOutcome({
        text: `${message === NO_ANSWER ? "It may not have changed" : "Nothing changed"}: ${sentence(message)}`,
        undo,
      });
      return false;
    } finally {
      underWay.current.delete(key);
    }
  };
  const restore = (address: string, lifted?: number): unknown =>
    post<BlockChange>(
      "blocks/restore",
      { address, lifted },
      (change) => ({ text: "", change }),
      () => restore(address, lifted),
    );
  const unblock = (address: string) =>
    post<BlockChange>("blocks/remove", { address }, (change) => {
      return { text: "", change, undo: () => restore(change.block?.address ?? address, change.block?.lifted) };
    });
  const mark = (id: string, mark: Mark | "none") => {
    const text = {
      "false-alarm": "Marked as a false alarm.",
      attack: "Marked as an attack.",
      none: "Took the mark off.",
    }[mark];
    return post<BlockChange>("incident/mark", { id, mark }, (change) => ({ text, change }));
  };
  const removeRule = (id: number) => post<IgnoreRule>("rules/remove", { id }, () => ({ text: `Removed rule ${id}.` }));
  const addRule = (rule: Query) =>
    post<IgnoreRule>("rules/add", rule, ({ id }) => ({ text: `Rule ${id} is in force.` }));
  return { outcome, unblock, mark, addRule, removeRule, dismiss: () => setOutcome(undefined) };
}

/** Absent where what is shown is not in the store, as for an uploaded capture. */
export const Changes = createContext<ReturnType<typeof useChanges> | undefined>(undefined);

/** Like `usePolled`, and asks again at once after each change. */
export function useStored<Answer>(route: string, query: Query, pauseMs?: number): Polled<Answer> {
  const polled = usePolled<Answer>(route, query, pauseMs);
  const outcome = useContext(Changes)?.outcome;
  const seen = useRef(outcome);
  useEffect(() => {
    if (seen.current !== outcome) polled.refresh();
    seen.current = outcome;
  }, [outcome]);
  return polled;
}
