import { InputError } from "../core/errors.ts";
import type { Block } from "../respond/blocking/block.ts";
import { removeBlocks } from "../respond/blocking/manage-blocks.ts";
import { isDetectorRunning } from "../respond/store/recorder.ts";
import type { Store } from "../respond/store/store.ts";
import type { BlockChange } from "./api.ts";

/** The console changes only the store. Whatever keeps a firewall equal to it does the rest. */
function changeOf(store: Store, block: Block): BlockChange {
  const enforcers = store.statuses().filter(({ firewall, role }) => firewall || role === "enforcer");
  return { block, followed: enforcers.some(isDetectorRunning) };
}

export function removeBlock(store: Store, address: string): BlockChange {
  return changeOf(store, removeBlocks(store, [address])[0]);
}

/** Takes back a removal. The block ends when it would have, so the console can never make or lengthen one. */
export function restoreBlock(store: Store, address: string): BlockChange {
  const now = Date.now();
  const removed = store.block(address);
  if (removed?.lifted === undefined || removed.expires <= now) {
    throw new InputError(`${address} has no removed block with time left; use weir blocks add`);
  }
  const block = { ...removed, created: Math.max(now, removed.lifted), lifted: undefined };
  store.saveBlocks([block]);
  return changeOf(store, block);
}
