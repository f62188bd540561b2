import { setTimeout as sleep } from "node:timers/promises";
import { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { formatCount } from "../../core/format-count.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { ResponseSettings } from "../settings.ts";
import type { DetectorStatus } from "../store/detector-status.ts";
import { isDetectorRunning } from "../store/detector-status.ts";
import type { Store } from "../store/store.ts";
import { type Block, isActive, keyOf, MOST_BLOCKS, parseBlockRange } from "./block.ts";
import { Enforcer } from "./enforcer.ts";
import { SHARED_TABLE } from "./firewall.ts";
import { Nftables } from "./nftables.ts";
import { rangeToBlock } from "./policy.ts";
import { watchProtections } from "./protection-watch.ts";
import { protectionFinder } from "./protections.ts";
import { parseBlockTime } from "./rules.ts";
import { checkService, parsePort } from "./service.ts";

const WAIT_MS = { step: 50, limit: 30_000 };

export type BlockSettings = Pick<ResponseSettings, "allow" | "proxies" | "table" | "blockTime">;

/** The detector that is keeping the firewall equal to this store, if there is one. */
export function runningEnforcer(store: Store): DetectorStatus | undefined {
  return store.statuses().find((status) => status.firewall && isDetectorRunning(status));
}

/** The last blocking detector's protections and table hold here too, without being repeated. */
function withDetectorSettings(store: Store, settings: BlockSettings): BlockSettings {
  const { allow, proxies, firewall } = store.statuses().find((status) => status.firewall) ?? {};
  return {
    ...settings,
    table: settings.table ?? firewall?.table,
    allow: [...(allow ?? []), ...(settings.allow ?? [])],
    proxies: [...(proxies ?? []), ...(settings.proxies ?? [])],
  };
}

export interface AddBlockOptions extends BlockSettings {
  readonly reason?: string;
  /** Like `22` or `53/udp`. Without any, the whole host is blocked. */
  readonly ports?: readonly (string | number)[];
  /** Blocks the ports only at this address or range. */
  readonly target?: string;
}

/** The blocks that an operator asks for, checked. */
export function parseBlocks(
  ranges: readonly string[],
  { ports = [], target }: AddBlockOptions,
): Pick<Block, "address" | "service">[] {
  if (target !== undefined && ports.length === 0) throw new InputError("a target needs a port; add --port");
  const services = ports.map((port) => ({ ...parsePort(`${port}`), target }));
  const blocks = ranges.map(parseBlockRange).flatMap((network) => {
    const address = rangeToBlock(network);
    if (services.length === 0) return { address };
    return services.map((service) => ({ address, service: checkService(service, network) }));
  });
  return [...new Map(blocks.map((block) => [keyOf(block), block])).values()];
}

/** Records an operator's blocks, all or none. `enforceBlocks` or a running detector puts them in force. */
export async function addBlocks(
  store: Store,
  ranges: readonly string[],
  settings: AddBlockOptions = {},
): Promise<Block[]> {
  const wanted = parseBlocks(ranges, settings);
  const seconds = parseBlockTime(settings.blockTime);
  const protectionOf = protectionFinder(await watchProtections(withDetectorSettings(store, settings), true).current(0));
  for (const network of ranges.map(parseBlockRange)) {
    const protection = protectionOf(network);
    if (protection) throw new InputError(`${network} is never blocked: it is ${protection.reason}`);
  }
  const earlier = store.blocksOn(wanted.map(({ address }) => address)).filter((block) => isActive(block));
  const inForce = new Set(earlier.map(keyOf));
  if (wanted.filter((block) => !inForce.has(keyOf(block))).length + store.countBlocks() > MOST_BLOCKS) {
    throw new InputError(`that would pass the limit of ${formatCount(MOST_BLOCKS)} blocks; remove some or use ranges`);
  }
  const created = Date.now();
  const fields = { origin: "manual", reason: settings.reason ?? "", created, expires: created + seconds * 1000 };
  const blocks = wanted.map((block) => ({ ...block, ...fields }));
  store.saveBlocks(blocks);
  return blocks;
}

/** The blocks that removing `text` would end. */
function blocksToRemove(store: Store, text: string, ranges: () => readonly Network[]): Block[] {
  const network = Network.parse(text);
  const records = store.blocksOn([`${network}`, rangeToBlock(network)]);
  const active = records.filter((record) => isActive(record));
  if (active.length > 0) return active;
  const wider = ranges().find((range) => range.overlaps(network));
  // A removal may be repeated, since the first may not have reached the firewall.
  const earlier = records.filter(({ expires }) => expires > Date.now());
  if (earlier.length > 0 && !wider) return earlier;
  throw new InputError(`${network} has no block of its own${wider ? `; remove ${wider}` : "; see weir blocks list"}`);
}

/** Records the removal of every block of these ranges, all or none. It needs no firewall rights, so a console can call it. */
export function removeBlocks(store: Store, ranges: readonly string[] | "all"): Block[] {
  let inForce: Network[] | undefined;
  const rangesInForce = (): Network[] => {
    inForce ??= store.blocks().map(({ address }) => Network.parse(address));
    return inForce;
  };
  const blocks =
    ranges === "all" ? store.blocks() : ranges.flatMap((text) => blocksToRemove(store, text, rangesInForce));
  const lifted = Date.now();
  const removed = [...new Map(blocks.map((block) => [keyOf(block), { ...block, lifted }])).values()];
  store.saveBlocks(removed);
  return removed;
}

/** The ranges of lifted blocks that a block in force still covers, each with that block's range. */
export function stillBlocked(store: Store, changed: readonly Block[]): { address: string; by: string }[] {
  const lifted = new Set(changed.flatMap(({ address, lifted }) => (lifted === undefined ? [] : address)));
  const inForce = new Set(lifted.size > 0 ? store.blocks().map(({ address }) => address) : []);
  return [...(inForce.size > 0 ? lifted : [])].flatMap((address) => {
    const by = Network.tryParse(address)
      ?.supernets()
      .map(String)
      .find((range) => inForce.has(range));
    return by ? { address, by } : [];
  });
}

/** Resolves once the firewall holds the store's blocks: through the running detector, or else by changing it here. */
export async function enforceBlocks(store: Store, settings: BlockSettings = {}, run: RunOptions = {}): Promise<void> {
  const wanted = store.blockRevision;
  const deadline = Date.now() + WAIT_MS.limit;
  for (let status = runningEnforcer(store); status?.firewall; status = runningEnforcer(store)) {
    if (status.firewall.revision >= wanted) return;
    if (Date.now() > deadline) {
      throw new InputError(`the detector (process ${status.pid}) has not applied the change; see its log`);
    }
    await sleep(WAIT_MS.step, undefined, { signal: run.signal });
  }
  const merged = withDetectorSettings(store, settings);
  if (withDetectorSettings(store, {}).table === SHARED_TABLE) {
    throw new InputError("these blocks are a fleet's; start weir fleet collect --block to send them out");
  }
  const protections = watchProtections(merged, true);
  const enforcer = new Enforcer({ ...run, store, protections, firewall: new Nftables(merged.table) });
  await enforcer.reconcile();
  await enforcer.stop();
}
