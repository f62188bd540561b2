import type { Command } from "commander";
import { DEFAULT_COMMUNITIES, UPSTREAM_DEFAULTS } from "../respond/upstream/settings.ts";
import { wordList } from "./list-values.ts";

/** `bgp-password` has no flag, since other users can read a command line. */
export function addUpstreamFlags(command: Command): Command {
  const { above, limit, time, most } = UPSTREAM_DEFAULTS;
  return command
    .option("--upstream <mode>", "announce live floods on --home by BGP: flowspec, blackhole, or manual")
    .option("--upstream-above <bit/s>", `the smallest flood to announce (default: ${above})`)
    .option(
      "--upstream-limit <bit/s>",
      `the rate limit of a rule that matches real clients too; 0 discards (default: ${limit})`,
    )
    .option("--upstream-time <duration>", `how long a rule outlasts the flood (default: ${time})`)
    .option("--upstream-max <rules>", `the most rules at a time (default: ${most})`)
    .option("--bgp-peer <address>", "a router to announce to", wordList)
    .option("--bgp-as <number>", "Weir's own AS")
    .option("--bgp-peer-as <number>", "the router's AS (default: the same)")
    .option("--bgp-router-id <address>", "Weir's BGP identifier (default: this host's first IPv4 address)")
    .option("--bgp-community <a:b>", `a blackhole route's BGP communities (default: ${DEFAULT_COMMUNITIES})`, wordList)
    .option("--bgp-next-hop <address>", "a blackhole route's next hop (default: this host)", wordList);
}
