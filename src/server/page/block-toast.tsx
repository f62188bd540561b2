import { useEffect, useRef, useState } from "preact/hooks";
import type { BlockChange } from "../api.ts";
import { call } from "./client.ts";
import { sentence } from "./format.ts";

type Action = "remove" | "restore";

export interface Outcome {
  readonly text: string;
  /** The address whose removal can be taken back. */
  readonly undo?: string;
}

function describeChange({ block: { address, lifted }, followed }: BlockChange): Outcome {
  const undo = lifted === undefined ? undefined : address;
  if (followed) return { text: undo ? `Unblocked ${address}.` : `Blocked ${address} again.`, undo };
  const recorded = `Recorded the ${undo ? "removal" : "return"} of the block on ${address}.`;
  const remedy = undo ? `, or when you run: sudo weir blocks remove ${address}` : ".";
  return { text: `${recorded} No detector is blocking now, so the firewall follows when one starts${remedy}`, undo };
}

export function useBlockChanges() {
  const [outcome, setOutcome] = useState<Outcome>();
  const change = (action: Action, address: string): Promise<void> =>
    call<BlockChange>("POST", `blocks/${action}`, { query: { address } })
      .then(describeChange, ({ message }: Error) => ({ text: `Nothing changed: ${sentence(message)}` }))
      .then(setOutcome);
  return { outcome, change, dismiss: () => setOutcome(undefined) };
}

/** It stays until it is dismissed, and takes the focus, since the button that had it goes with its block. */
export function BlockToast({ outcome, change, dismiss }: ReturnType<typeof useBlockChanges>) {
  const toast = useRef<HTMLOutputElement>(null);
  useEffect(() => toast.current?.focus(), [outcome]);
  if (!outcome) return null;
  const { text, undo } = outcome;
  const close = (): void => {
    document.querySelector("main")?.focus({ preventScroll: true });
    dismiss();
  };
  return (
    <output class="toast" ref={toast} tabIndex={-1} onKeyDown={({ key }) => key === "Escape" && close()}>
      <span>{text}</span>
      {undo && (
        <button type="button" onClick={() => change("restore", undo)}>
          Undo
        </button>
      )}
      <button type="button" aria-label="Dismiss" onClick={close}>
        ×
      </button>
    </output>
  );
}
