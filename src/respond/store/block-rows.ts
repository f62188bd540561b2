import type { Block } from "../blocking/block.ts";
import type { Service } from "../blocking/service.ts";

/** The first four are the key, so a block on the whole host holds '', 0 and '' there, and no null. */
export const BLOCK_COLUMNS =
  "address protocol port target origin reason incident_id offences created expires lifted".split(" ");

export function rowOf({ address, service, origin, reason, incidentId, offences, created, expires, lifted }: Block) {
  const { protocol = "", port = 0, target = "" } = service ?? {};
  return [address, protocol, port, target, origin, reason, incidentId, offences, created, expires, lifted] as const;
}

type Stored<Row> = { [At in keyof Row]: undefined extends Row[At] ? NonNullable<Row[At]> | null : Row[At] };
export type BlockRow = Stored<ReturnType<typeof rowOf>>;

export function blockOf(row: BlockRow): Block {
  const [address, protocol, port, target, origin, reason, incidentId, offences, created, expires, lifted] = row;
  const block: { -readonly [Key in keyof Block]: Block[Key] } = { address, origin, reason, created, expires };
  if (protocol !== "") block.service = { protocol: `${protocol}`, port, ...(target && { target }) } as Service;
  if (incidentId !== null) block.incidentId = incidentId;
  if (offences !== null) block.offences = offences;
  if (lifted !== null) block.lifted = lifted;
  return block;
}
