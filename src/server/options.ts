import type { RunOptions } from "../core/run-options.ts";
import { type Reading, readingOf } from "../input/input-settings.ts";
import type { DetectSettings } from "../run/settings.ts";

export const CONSOLE_DEFAULTS = { port: 9347, maxUpload: 1024 };

/** The settings that shape a capture's verdict. None of them can block, store or send anything. */
export type VerdictSettings = Pick<
  DetectSettings,
  "model" | "intel" | "home" | "allow" | "proxies" | "blockUnproven" | "kind" | Reading
>;

export function verdictSettingsOf(given: VerdictSettings): VerdictSettings {
  const { model, intel, home, allow, proxies, blockUnproven, kind } = given;
  return { model, intel, home, allow, proxies, blockUnproven, kind, ...readingOf(given) };
}

export interface ConsoleOptions extends VerdictSettings, Pick<RunOptions, "onNotice"> {
  /** The store that a detector writes. It need not exist yet. */
  readonly store?: string;
  /** On 127.0.0.1; 0 takes any free port. */
  readonly port?: number;
  /** A new random one by default. */
  readonly token?: string;
  /** Where a reverse proxy publishes the console, such as `https://weir.example.org`. */
  readonly origin?: string;
  /** The largest capture to take, in MiB. */
  readonly maxUpload?: number;
}

export interface RunningConsole {
  /** Where it listens, such as `http://127.0.0.1:9347`. */
  readonly address: string;
  readonly token: string;
  /** Opens the console with no need to type the token. */
  readonly link: string;
  close(): Promise<void>;
}
