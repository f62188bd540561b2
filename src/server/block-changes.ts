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

/** Takes back the latest removal. Its blocks end when they would have, so the console can never make or lengthen one. */
export function restoreBlock(store: Store, address: string): BlockChange {
  const now = Date.now();
  const records = store.blocksOn([address]);
  const latest = Math.max(...records.map(({ lifted = 0 }) => lifted));
  const blocks = records
    .filter(({ lifted, expires }) => lifted === latest && expires > now)
    .map((block) => ({ ...block, created: Math.max(now, latest), lifted: undefined }));
  if (blocks.length === 0) throw new InputError(`${address} has no removed block with time left; use weir blocks add`);
  store.saveBlocks(blocks);
  return changeOf(store, blocks[0]);
}
