import type { Command } from "commander";
import type { InputSettings } from "../input/input-settings.ts";
import { DEFAULT_DELAY_SECONDS } from "../traffic/records/live-horizon.ts";
import { repeated, wordList } from "./list-values.ts";

const DEFAULT_PORT = "2055";
/** What a bare `--follow` collects: it applies to the inputs. */
const THE_INPUTS = "the inputs";

/** The flags for files of flow records. */
export function addRecordFileFlags(command: Command): Command {
  return command
    .option(
      "--read-as <what>",
      "take captures as packets, or as the flow exports that they carry (default: by content)",
    )
    .option("--as-captured", "do not remove duplicate packets and records, or align clocks")
    .option("--exporters <cidr>", "read flow exports only from these addresses", wordList)
    .option("--sampling <n>", "the sampling rate, as 1 in n, of exporters that state none (default: 1)");
}

export function addRecordFlags(command: Command): Command {
  const follow = command.createOption("--follow [log]", "read a log as it grows and rotates");
  const listen = command.createOption(
    "--listen [[host:]port]",
    "collect NetFlow, IPFIX and sFlow over UDP, on loopback unless a host is given",
  );
  command.addOption(follow.preset(THE_INPUTS).argParser(repeated));
  command.addOption(listen.preset(DEFAULT_PORT).argParser(wordList));
  return addRecordFileFlags(command).option(
    "--delay <duration>",
    `how long live flow records wait for earlier ones (default: ${DEFAULT_DELAY_SECONDS}s)`,
  );
}

/** With `--follow`, every input is followed. */
export function withFollowed<Flags extends InputSettings>(inputs: string[], flags: Flags): [string[], Flags] {
  if (!flags.follow) return [inputs, flags];
  return [[], { ...flags, follow: [...inputs, ...flags.follow.filter((path) => path !== THE_INPUTS)] }];
}
