import { useContext } from "preact/hooks";
import { Changes } from "./changes.ts";

/** The address whose button the pointer was last moved onto. */
let aimedAt: string | undefined;

/** A click counts only if it was meant for this address, and not for one whose place the button has since taken. */
export function UnblockButton({ address, named = false }: { address: string; named?: boolean }) {
  const changes = useContext(Changes);
  const isMeant = ({ detail }: MouseEvent): boolean => detail === 0 || (detail === 1 && aimedAt === address);
  const aim = ({ type, pointerType }: PointerEvent): void => {
    if (type === "pointermove" || pointerType !== "mouse") aimedAt = address;
  };
  return changes ? (
    <button
      type="button"
      aria-label={`Unblock ${address}`}
      onPointerMove={aim}
      onPointerDown={aim}
      onClick={(event) => isMeant(event) && changes.unblock(address)}
    >
      Unblock{named && ` ${address}`}
    </button>
  ) : null;
}
