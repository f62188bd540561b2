import type { Command } from "commander";
import { parseDuration } from "../core/duration.ts";

/** `purpose` ends each flag's help. */
export function addTimeoutFlags(command: Command, purpose = ""): Command {
  return command
    .option(
      "--flow-timeout <duration>",
      `a flow ends this long after its first packet (default: 120s)${purpose}`,
      parseDuration,
    )
    .option(
      "--idle-timeout <duration>",
      `a flow also ends at a silence this long (default: none)${purpose}`,
      parseDuration,
    )
    .option("--activity-timeout <duration>", `a longer gap is idle time (default: 5s)${purpose}`, parseDuration);
}
