import { once } from "node:events";
import type { Command } from "commander";
import { jsonLine } from "../../core/json-line.ts";
import { serveConsole } from "../../server/index.ts";
import { CONSOLE_DEFAULTS, type ConsoleOptions } from "../../server/options.ts";
import { addStoreFlags, type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { wordList } from "../list-values.ts";
import { wholeNumber } from "../number-values.ts";
import { interruptibleOptions, printResult } from "../terminal.ts";

async function serve({ port, origin, maxUpload, ...flags }: SettingFlags & ConsoleOptions): Promise<void> {
  const { signal, onNotice } = interruptibleOptions();
  const settings = await settingsFrom(flags);
  const ownToken = process.env.WEIR_CONSOLE_TOKEN;
  const running = await serveConsole({ ...settings, port, origin, maxUpload, token: ownToken, onNotice });
  // A lasting token must stay out of logs.
  const { address, token, link } = ownToken
    ? { ...running, token: undefined, link: running.link.split("#")[0] }
    : running;
  printResult(flags.json ? jsonLine({ address, token, link }) : `The console is at ${link}`);
  if (!signal.aborted) await once(signal, "abort");
  await running.close();
}

export default function define(command: Command): void {
  addStoreFlags(command)
    .option(
      "-p, --port <number>",
      "port on 127.0.0.1; 0 takes any free one",
      wholeNumber(0, 65_535),
      CONSOLE_DEFAULTS.port,
    )
    .option("--origin <url>", "where a reverse proxy publishes the console, such as https://weir.example.org")
    .option("--max-upload <MiB>", "the largest capture to take", wholeNumber(1), CONSOLE_DEFAULTS.maxUpload)
    .option("--model <file>", "judge uploaded captures with this model")
    .option("--allow <cidr>", "addresses that would never be blocked, for uploaded captures", wordList)
    .option("--json", "print the address, token and link as JSON")
    .addHelpText("after", "\nThe token is new at each start, unless WEIR_CONSOLE_TOKEN sets it.")
    .action(serve);
}
