import { formatDuration } from "../../core/time.ts";
import { type Block, isActive } from "../../respond/blocking/block.ts";
import { describeService } from "../../respond/blocking/service.ts";
import { formatColumns } from "./columns.ts";
import { clockTime, isoTime } from "./times.ts";

export function blockAsJson({
  address,
  service,
  origin,
  reason,
  incidentId,
  offences,
  created,
  expires,
  lifted,
}: Block) {
  const times = { created: isoTime(created), expires: isoTime(expires), lifted: lifted && isoTime(lifted) };
  return { address, service, origin, reason, incidentId, offences, ...times };
}

function timeLeft(block: Block): string {
  if (isActive(block)) return formatDuration((block.expires - Date.now()) / 1000);
  return block.lifted === undefined ? "expired" : "removed";
}

export function formatBlocks(blocks: readonly Block[]): string {
  const columns: Record<string, (block: Block) => string> = {
    ADDRESS: ({ address }) => address,
    "SINCE (UTC)": ({ created }) => clockTime(created),
    LEFT: timeLeft,
    ORIGIN: ({ origin }) => origin,
    ...(blocks.some(({ service }) => service) && { "KEPT FROM": ({ service }) => describeService(service) }),
    ...(blocks.some(({ incidentId }) => incidentId) && { INCIDENT: ({ incidentId = "" }) => incidentId }),
    REASON: ({ reason }) => reason,
  };
  return formatColumns([
    Object.keys(columns),
    ...blocks.map((block) => Object.values(columns).map((cell) => cell(block))),
  ]);
}
