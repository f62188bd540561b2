import { resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import { shellWord } from "../core/shell-word.ts";
import type { Block } from "../respond/blocking/block.ts";
import { removeBlocks, runningEnforcer, stillBlocked } from "../respond/blocking/manage-blocks.ts";
import { type Marking, markIncident } from "../respond/silence/mark-incident.ts";
import type { Store } from "../respond/store/store.ts";
import type { BlockChange } from "./api.ts";

/** The console changes only the store. Whatever keeps a firewall equal to it does the rest, or else `words` for `weir`. */
function changeOf(store: Store, blocks: readonly Block[], words?: string): BlockChange {
  return {
    block: blocks[0],
    revision: store.blockRevision,
    followed: runningEnforcer(store) !== undefined,
    coveredBy: stillBlocked(store, blocks)[0]?.by,
    command: words && `sudo weir ${words} --store ${shellWord(resolve(store.database.path))}`,
  };
}

export function removeBlock(store: Store, address: string): BlockChange {
  const blocks = removeBlocks(store, [address]);
  return changeOf(store, blocks, `blocks remove ${blocks[0].address}`);
}

export function changeMark(store: Store, id: string, mark: Marking["mark"]): BlockChange {
  const marking = markIncident(store, id, mark);
  return changeOf(store, marking.lifted, `incidents mark ${shellWord(marking.id)} ${mark}`);
}

/**
 * Takes back the removal of that time, or the latest; to do so again changes nothing. Its blocks start and end when
 * they did before, so the console can never make or lengthen one.
 */
export function restoreBlock(store: Store, address: string, removal?: number): BlockChange {
  const records = store.blocksOn([address]).filter(({ expires }) => expires > Date.now());
  const inForce = records.filter(({ lifted }) => lifted === undefined);
  const time = removal ?? (inForce.length > 0 ? 0 : Math.max(...records.map(({ lifted = 0 }) => lifted)));
  const removed = records.filter(({ lifted }) => lifted === time);
  if (removed.length > 0) store.restoreBlocks(address, time);
  else if (inForce.length === 0)
    throw new InputError(`${address} has no removed block with time left; use weir blocks add`);
  return changeOf(store, [{ ...(removed[0] ?? inForce[0]), lifted: undefined }]);
}
