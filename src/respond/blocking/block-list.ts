import { Network } from "../../core/address.ts";
import { printable } from "../../core/printable.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { THIS_SERVER } from "../../input/messages/message.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { Store } from "../store/store.ts";
import { type Block, isActive, keyOf, LONGEST_BLOCK_SECONDS, MOST_BLOCKS, parseBlockRange } from "./block.ts";
import type { FirewallEntry } from "./firewall.ts";
import { type Protection, protectionFinder } from "./protections.ts";
import { checkService } from "./service.ts";

/** How long a removal is remembered, for the sake of an incident that is still open. */
const LIFTED_MEMORY_MS = 86_400_000;

interface Entry extends FirewallEntry {
  readonly key: string;
  readonly block: Block;
}

/** The store's blocks, held in memory so that blocking goes on while the store cannot be written. */
export class BlockList {
  /** The store's revision that this list includes. */
  revision = -1;
  /** Blocks ended early to stay within the limit. */
  evicted = 0;
  readonly faults: RecurringFault;
  /** By address. */
  private entries = new Map<string, Entry[]>();
  private readonly unsaved = new Map<string, Block>();

  constructor(
    private readonly store: Store,
    private readonly options: RunOptions,
  ) {
    this.faults = new RecurringFault("record blocks", options.onNotice);
  }

  /** The range's blocks that are in force or were lifted lately, and perhaps some that have ended. */
  on(address: string): Block[] {
    return this.entries.get(address)?.map(({ block }) => block) ?? [];
  }

  /** The same for each range, with every ended block that the store still holds. */
  recordsOf(addresses: readonly string[]): Map<string, Block[]> {
    const records = new Map(addresses.map((address) => [address, this.on(address)]));
    try {
      for (const block of this.store.blocksOn(addresses)) records.get(block.address)?.push(block);
    } catch (error) {
      this.faults.failed(error);
    }
    return records;
  }

  /** Takes effect in memory now, and in the store at the next `sync`. */
  put(block: Block): void {
    const entry = this.add(block, this.entries);
    if (entry) this.unsaved.set(entry.key, entry.block);
  }

  /** Saves our changes and takes in those of other processes. Gives whether there were any of theirs. */
  sync(): boolean {
    const before = this.entries;
    if (this.unsaved.size > 0) this.faults.attempt(() => this.save());
    try {
      const revision = this.store.blockRevision;
      if (revision !== this.revision) this.load(revision);
    } catch (error) {
      if (this.revision < 0) throw error;
      this.faults.failed(error);
    }
    return this.entries !== before;
  }

  /** Ends every block that a protection covers. */
  endProtected(protections: readonly Protection[]): void {
    const protectionOf = protectionFinder(protections);
    const notices = new Set<string>();
    for (const { block, network } of this.active().values()) {
      const protection = protectionOf(network);
      if (!protection) continue;
      this.end(block);
      notices.add(`Unblocked ${block.address}: ${protection.reason}.`);
    }
    for (const notice of notices) this.options.onNotice?.(notice);
  }

  /** The blocks in force. Over the limit, those nearest their end give way, an operator's last. */
  active(): Map<string, Entry> {
    const now = Date.now();
    const active = new Map<string, Entry>();
    const matters = ({ key, block }: Entry): boolean =>
      isActive(block, now) || (block.lifted ?? 0) >= now - LIFTED_MEMORY_MS || this.unsaved.has(key);
    for (const [address, entries] of this.entries) {
      for (const entry of entries) if (isActive(entry.block, now)) active.set(entry.key, entry);
      if (!entries.some(matters)) this.entries.delete(address);
    }
    if (active.size <= MOST_BLOCKS) return active;
    const manual = ({ block }: Entry): number => Number(block.origin === "manual");
    const ranked = [...active.values()].sort((a, b) => manual(b) - manual(a) || b.expires - a.expires);
    for (const { key, block } of ranked.slice(MOST_BLOCKS)) {
      this.end(block);
      active.delete(key);
      this.evicted++;
    }
    return active;
  }

  private end(block: Block): void {
    this.put({ ...block, expires: Date.now() });
  }

  private save(): void {
    try {
      if (this.store.saveBlocks([...this.unsaved.values()]) === this.revision + 1) this.revision++;
      this.unsaved.clear();
    } finally {
      // While saving keeps failing, the history of ended blocks is what gives way.
      if (this.unsaved.size > 2 * MOST_BLOCKS) {
        for (const [key, block] of this.unsaved) if (!isActive(block)) this.unsaved.delete(key);
      }
    }
  }

  private load(revision: number): void {
    const blocks = [...this.store.standingBlocks(Date.now() - LIFTED_MEMORY_MS), ...this.unsaved.values()];
    const entries = new Map<string, Entry[]>();
    for (const block of blocks) this.add(block, entries);
    this.entries = entries;
    this.revision = revision;
  }

  private add(block: Block, entries: Map<string, Entry[]>): Entry | undefined {
    try {
      const entry = this.entryFor(block);
      const others = entries.get(entry.block.address)?.filter(({ key }) => key !== entry.key);
      entries.set(entry.block.address, others?.concat(entry) ?? [entry]);
      return entry;
    } catch (error) {
      this.options.onNotice?.(`Ignored a block: ${printable((error as Error).message)}.`);
      return undefined;
    }
  }

  /** Less trusted processes write to the store, so every block is checked on its way to the firewall. */
  private entryFor(given: Block): Entry {
    const network = this.entries.get(given.address)?.[0].network ?? parseBlockRange(given.address);
    const expires = Math.min(Number(given.expires) || 0, Date.now() + LONGEST_BLOCK_SECONDS * 1000);
    const service = given.service && checkService(given.service, network);
    const { target = THIS_SERVER } = service ?? {};
    const block = { ...given, address: `${network}`, expires };
    if (service) block.service = service;
    const pinned = target === THIS_SERVER ? undefined : Network.parse(target);
    return { key: keyOf(block), network, service, target: pinned, expires, block };
  }
}
