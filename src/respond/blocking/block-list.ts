import type { Network } from "../../core/address.ts";
import { printable } from "../../core/printable.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Store } from "../store/store.ts";
import { Trouble } from "../trouble.ts";
import { type Block, isActive, LONGEST_BLOCK_SECONDS, MOST_BLOCKS, parseBlockRange } from "./block.ts";
import type { FirewallEntry } from "./firewall.ts";
import { type Protection, protectionFinder } from "./protections.ts";

/** How long a removal is remembered, for the sake of an incident that is still open. */
const LIFTED_MEMORY_MS = 86_400_000;

interface Entry extends FirewallEntry {
  readonly block: Block;
}

/** The store's blocks, held in memory so that blocking goes on while the store cannot be written. */
export class BlockList {
  /** The store's revision that this list includes. */
  revision = -1;
  /** Blocks ended early to stay within the limit. */
  evicted = 0;
  readonly trouble: Trouble;
  private entries = new Map<string, Entry>();
  private readonly unsaved = new Map<string, Block>();

  constructor(
    private readonly store: Store,
    private readonly options: RunOptions,
  ) {
    this.trouble = new Trouble("record blocks", options.onNotice);
  }

  get(address: string): Block | undefined {
    return this.entries.get(address)?.block;
  }

  /** Takes effect in memory now, and in the store at the next `sync`. */
  put(block: Block): void {
    const entry = this.entryFor(block);
    if (!entry) return;
    this.entries.set(entry.block.address, entry);
    this.unsaved.set(entry.block.address, entry.block);
  }

  /** Saves our changes and takes in those of other processes. Gives whether there were any of theirs. */
  sync(): boolean {
    const before = this.entries;
    if (this.unsaved.size > 0) this.trouble.attempt(() => this.save());
    try {
      const revision = this.store.blockRevision;
      if (revision !== this.revision) this.load(revision);
    } catch (error) {
      if (this.revision < 0) throw error;
      this.trouble.failed(error);
    }
    return this.entries !== before;
  }

  /** Ends every block that a protection covers. */
  endProtected(protections: readonly Protection[]): void {
    const protectionOf = protectionFinder(protections);
    for (const { block, network } of this.active().values()) {
      const protection = protectionOf(network);
      if (!protection) continue;
      this.end(block);
      this.options.onNotice?.(`Unblocked ${block.address}: ${protection.reason}.`);
    }
  }

  /** The blocks in force. Over the limit, those nearest their end give way, an operator's last. */
  active(): Map<string, Entry> {
    const now = Date.now();
    const active = new Map<string, Entry>();
    for (const [address, entry] of this.entries) {
      if (isActive(entry.block, now)) active.set(address, entry);
      else if ((entry.block.lifted ?? 0) < now - LIFTED_MEMORY_MS) this.entries.delete(address);
    }
    if (active.size <= MOST_BLOCKS) return active;
    const manual = ({ block }: Entry): number => Number(block.origin === "manual");
    const ranked = [...active.values()].sort((a, b) => manual(b) - manual(a) || b.expires - a.expires);
    for (const { block } of ranked.slice(MOST_BLOCKS)) {
      this.end(block);
      active.delete(block.address);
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
        for (const [address, block] of this.unsaved) if (!isActive(block)) this.unsaved.delete(address);
      }
    }
  }

  private load(revision: number): void {
    const blocks = [...this.store.standingBlocks(Date.now() - LIFTED_MEMORY_MS), ...this.unsaved.values()];
    const entries = blocks.flatMap((block) => this.entryFor(block) ?? []);
    this.entries = new Map(entries.map((entry) => [entry.block.address, entry]));
    this.revision = revision;
  }

  /** Less trusted processes write to the store, so every block is checked on its way to the firewall. */
  private entryFor(block: Block): Entry | undefined {
    const network = this.entries.get(block.address)?.network ?? this.parse(block.address);
    const expires = Math.min(Number(block.expires) || 0, Date.now() + LONGEST_BLOCK_SECONDS * 1000);
    return network && { network, expires, block: { ...block, address: `${network}`, expires } };
  }

  private parse(address: string): Network | undefined {
    try {
      return parseBlockRange(address);
    } catch (error) {
      this.options.onNotice?.(`Ignored a block: ${printable((error as Error).message)}.`);
      return undefined;
    }
  }
}
