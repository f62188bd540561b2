import { useEffect, useRef } from "preact/hooks";
import type { BlockChange, StoreSummary } from "../api.ts";
import type { Outcome } from "./changes.ts";
import { sentence } from "./format.ts";

type Firewall = StoreSummary["firewall"];

/** Says "Unblocked" only once the detector reports that its firewall has the change, and nothing else covers the address. */
function describeChange({ block, revision, followed, coveredBy, command }: BlockChange, firewall: Firewall) {
  if (!block) return {};
  const { address } = block;
  const removal = block.lifted !== undefined;
  const recorded = `Recorded the ${removal ? "removal" : "return"} of the block on ${address}.`;
  if (coveredBy) {
    return {
      text: `${recorded} It is still blocked, by ${coveredBy === address ? "another block" : `the block on ${coveredBy}`}.`,
    };
  }
  if (!followed && !firewall) {
    const text = `${recorded} No detector is blocking now, so the firewall follows when one starts`;
    return command ? { text: `${text}, or when you run:`, command } : { text: `${text}.` };
  }
  if (firewall && firewall.revision >= revision)
    return { text: removal ? `Unblocked ${address}.` : `Blocked ${address} again.` };
  if (!firewall?.fault) return { text: `${recorded} The firewall does not have it yet.` };
  return {
    text: `${address} is ${removal ? "still" : "not yet"} blocked, since the firewall refuses changes: ${sentence(firewall.fault)} The detector keeps trying.`,
  };
}

/** It stays until it is dismissed, and takes the focus, since the button that had it may have gone. */
export function Toast({
  outcome,
  firewall,
  onDismiss,
}: {
  outcome: Outcome;
  firewall: Firewall;
  onDismiss: () => void;
}) {
  const toast = useRef<HTMLOutputElement>(null);
  useEffect(() => toast.current?.focus(), [outcome]);
  const { text, change, undo } = outcome;
  const told = change && describeChange(change, firewall);
  const close = (): void => {
    document.querySelector("main")?.focus({ preventScroll: true });
    onDismiss();
  };
  return (
    <output class="toast" ref={toast} tabIndex={-1} onKeyDown={({ key }) => key === "Escape" && close()}>
      <span>
        {text} {told?.text} {told?.command && <code>{told.command}</code>}
      </span>
      {undo && (
        <button type="button" onClick={undo}>
          Undo
        </button>
      )}
      {/* The second half of a double click on Undo may land here. */}
      <button type="button" aria-label="Dismiss" onClick={({ detail }) => detail < 2 && close()}>
        ×
      </button>
    </output>
  );
}
