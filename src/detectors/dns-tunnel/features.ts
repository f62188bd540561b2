import { countOf } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import { defang } from "../compromise/domain.ts";
import type { HostRecords } from "../compromise/host-records.ts";
import { deviation, distinctShare, mean, percent } from "../compromise/statistics.ts";
import { type Exchange, MEASURES } from "./exchange.ts";

export const LAYOUT = {
  measures: MEASURES,
  depth: 16,
  /** Look-ups that carried nothing new, and TLS hellos and requests for the domain's names. */
  notes: ["repeats", "visits"],
  silenceSeconds: 86_400,
} as const;
export type TunnelRecords = HostRecords<keyof Exchange, (typeof LAYOUT.notes)[number]>;

/** Of one host and one domain. An exchange is a look-up with a new name or a new answer; shares are of the latest. */
export function tunnelFeatures(records: TunnelRecords, slot: number) {
  const average = (measure: keyof Exchange): number => mean(records.recent(slot, measure));
  const exchanges = records.count(slot);
  const addresses = records.recent(slot, "address").filter((address) => address > 0);
  return {
    exchanges,
    repeats_per_exchange: records.note(slot, "repeats") / exchanges,
    visits_per_exchange: records.note(slot, "visits") / exchanges,
    new_name_share: average("newName"),
    name_length: average("length"),
    name_length_spread: deviation(records.recent(slot, "length")),
    bits_per_character: average("surprise"),
    digit_share: average("digits"),
    odd_character_share: average("oddCharacters"),
    block_list_share: average("listed"),
    data_type_share: average("dataType"),
    answer_bytes: average("answerBytes"),
    command_share: average("command"),
    failed_share: average("failed"),
    loopback_share: average("loopback"),
    alias_share: average("alias"),
    distinct_address_share: distinctShare(addresses),
  };
}

export type TunnelFeatures = ReturnType<typeof tunnelFeatures>;

/** No name is quoted beyond its domain, since the rest is the data that left. */
export function reasonsFor(row: TunnelFeatures, domain: string, seconds: number): string[] {
  const byName = row.new_name_share >= 0.5;
  const place = domain === "" ? "under no domain" : `under ${defang(domain)}`;
  return [
    `${countOf(row.exchanges, byName ? "different name" : "different answer")} ${place} in ${formatDuration(seconds)}`,
    byName &&
      `the names hold about ${countOf(row.name_length, "character")} each` +
        (row.bits_per_character >= 4.5 ? ", which read as encoded data" : ""),
    row.odd_character_share > 0 && `${percent(row.odd_character_share)} of the names hold bytes that no host name has`,
    row.data_type_share >= 0.5 &&
      `${percent(row.data_type_share)} ask for records that can carry data, and get about ${countOf(row.answer_bytes, "byte")} each`,
    row.command_share > 0 && "an answer reads as a shell command",
    row.failed_share >= 0.5 && `${percent(row.failed_share)} of the names do not exist`,
    domain !== "" && "the domain is not a popular one",
  ].filter((reason) => typeof reason === "string");
}
