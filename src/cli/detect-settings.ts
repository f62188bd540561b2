import type { Command } from "commander";
import { DEFAULT_STORE } from "../respond/settings.ts";
import type { DetectSettings } from "../run/settings.ts";
import { checkSettings, mergeSettings } from "../run/settings.ts";

export interface SettingFlags extends DetectSettings {
  readonly config?: string;
  readonly json?: boolean;
}

export function addConfigFlag(command: Command): Command {
  return command.option("-c, --config <file>", "TOML file of settings, named like the flags of weir detect");
}

export function addStoreFlags(command: Command): Command {
  return addConfigFlag(command).option(
    "--store <file>",
    `SQLite file of incidents and blocks (default: ${DEFAULT_STORE}; weir detect keeps none unless it blocks)`,
  );
}

/** The configuration file's settings, if one is named, under those of the flags. */
export async function settingsFrom({ config, json: _, ...flags }: SettingFlags): Promise<DetectSettings> {
  checkSettings(flags);
  if (config === undefined) return flags;
  const { readConfiguration } = await import("../run/configuration.ts");
  return mergeSettings(await readConfiguration(config), flags);
}
