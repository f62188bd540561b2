import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, isInputError } from "../core/errors.ts";
import type { Block } from "../respond/blocking/block.ts";
import { DEFAULT_STORE } from "../respond/settings.ts";
import type { OpenStoreOptions } from "../respond/store/database.ts";
import { openStore, type Store } from "../respond/store/store.ts";
import type { DetectSettings } from "../run/settings.ts";
import { type SettingFlags, settingsFrom } from "./detect-settings.ts";
import { printNotice, terminalOptions } from "./terminal.ts";

/** Runs `work` on the store that the flags or their configuration file name. */
export async function useStore<Result>(
  flags: SettingFlags,
  work: (store: Store, settings: DetectSettings) => Result | Promise<Result>,
  options?: OpenStoreOptions,
): Promise<Result> {
  const settings = await settingsFrom(flags);
  const store = await openStore(settings.store ?? DEFAULT_STORE, options);
  try {
    return await work(store, settings);
  } finally {
    store.close();
  }
}

/** Carries a change of the store's blocks to the firewall, and says where a removal leaves an address blocked. */
export async function enforceChange(store: Store, settings: DetectSettings, changed: readonly Block[]): Promise<void> {
  const { enforceBlocks, stillBlocked } = await import("../respond/blocking/manage-blocks.ts");
  await enforceBlocks(store, settings, terminalOptions()).catch((error) => {
    throw isInputError(error) ? new InputError(`recorded, but not yet in force: ${error.message}`) : error;
  });
  for (const { address, by } of stillBlocked(store, changed)) {
    printNotice(`${address} is still blocked, by ${by === address ? "another block" : `the block on ${by}`}.`);
  }
}

/** Whether no store is named and this host has never had the default one, so that a list is empty and not an error. */
export async function hasNoStore(flags: SettingFlags): Promise<boolean> {
  return (await settingsFrom(flags)).store === undefined && !existsSync(dirname(DEFAULT_STORE));
}
