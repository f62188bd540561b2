import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import type { RunOptions } from "../../core/run-options.ts";
import { isOtherFile, setAside } from "../set-aside.ts";
import { DamagedStoreError, openMemoryDatabase, SIDE_FILES } from "./database.ts";
import { openStore, Store } from "./store.ts";

/** Less than SQLite needs for a new store and its side files. */
const FULL_DISK_BYTES = 1 << 18;

function isDiskFull(path: string): boolean {
  try {
    const { bavail, bsize } = statfsSync(dirname(path));
    return bavail * bsize < FULL_DISK_BYTES;
  } catch {
    return false;
  }
}

/** Reads all that a detector needs to start, so that damage shows now and not half of the way through. */
async function openChecked(path: string): Promise<Store> {
  const store = await openStore(path, { create: true });
  try {
    store.database.checkPages();
    store.statuses();
    store.blocks();
    return store;
  } catch (error) {
    store.database.abandon();
    throw error;
  }
}

async function openOrReplace(path: string, { onNotice }: RunOptions): Promise<Store> {
  try {
    return await openChecked(path);
  } catch (error) {
    if (!(error instanceof DamagedStoreError) || isOtherFile(path, "store")) throw error;
    const aside = setAside(path, SIDE_FILES);
    onNotice?.(`The store ${path} is damaged, and is kept whole as ${aside}. A new one starts, without its blocks.`);
    return openStore(path, { create: true });
  }
}

/** For live detection, which must start even on a damaged store or a full disk. */
export async function openLiveStore(path: string, options: RunOptions): Promise<Store> {
  try {
    return await openOrReplace(path, options);
  } catch (error) {
    if (!isDiskFull(path)) throw error;
    options.onNotice?.(
      `The disk is too full to open ${path}, so this run keeps its records in memory; make room and restart.`,
    );
    return new Store(await openMemoryDatabase());
  }
}
