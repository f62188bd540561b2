import { setTimeout as sleep } from "node:timers/promises";
import { Network } from "../../core/address.ts";
import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { FirewallFault } from "../store/detector-status.ts";
import type { Store } from "../store/store.ts";
import { type Block, isActive, keyOf } from "./block.ts";
import { BlockList } from "./block-list.ts";
import type { Firewall, FirewallEntry, FirewallState } from "./firewall.ts";
import type { ProtectionWatch } from "./protection-watch.ts";
import { protectionFinder } from "./protections.ts";

const STORE_POLL_MS = 200;
const SHORTEST_VERIFY_MS = 2000;
/** Reading many blocks back is slow, so it gets no more than this share of the time. */
const VERIFY_SHARE = 0.05;
const PROTECTION_AGE_MS = 10_000;
/** After an operator's removal, no incident blocks the range again for this long, and the same incident never does. */
const GRACE_AFTER_REMOVAL_MS = 600_000;

export type BlockRequest = Omit<Block, "created" | "lifted">;

export interface EnforcerOptions extends RunOptions {
  readonly store: Store;
  readonly firewall: Firewall;
  readonly protections: ProtectionWatch;
}

/** Keeps the firewall equal to the store's blocks, less whatever is protected, whoever asked for them. */
export class Enforcer {
  /** The store's block revision that the firewall holds. */
  revision = -1;
  /** Present while the firewall refuses changes. */
  fault?: FirewallFault;
  /** When the store was read for the last update that worked. */
  private syncedAt = 0;
  private readonly list: BlockList;
  private readonly faults: RecurringFault;
  private readonly stopping = new AbortController();
  private loops: Promise<unknown> = Promise.resolve();
  private queue: Promise<unknown> = Promise.resolve();
  private outdated = true;
  private spared = "";
  private applied: FirewallState["blocked"] = new Map();
  /** The blocks whose open connections are still to be closed. */
  private toDisconnect = new Map<string, FirewallEntry>();
  private disconnecting: Promise<void> = Promise.resolve();
  private readonly disconnectFaults: RecurringFault;
  private restores = 0;

  constructor(private readonly options: EnforcerOptions) {
    this.list = new BlockList(options.store, options);
    this.faults = new RecurringFault("update the firewall", options.onNotice);
    this.disconnectFaults = new RecurringFault("close a blocked source's idle connections", options.onNotice);
  }

  get counters(): Counters {
    const now = Date.now();
    return {
      activeBlocks: [...this.applied.values()].reduce((count, { expires }) => count + Number(expires > now), 0),
      evictedBlocks: this.list.evicted,
      blockSaveFailures: this.list.faults.count,
      firewallRestores: this.restores,
      firewallFailures: this.faults.count,
    };
  }

  /** Restores the stored blocks, or throws, and then keeps the firewall right until `stop`. */
  async start(): Promise<void> {
    await this.reconcile();
    this.loops = Promise.all([this.repeat(() => this.followStore()), this.repeat(() => this.readBack())]);
  }

  /** The blocks stay in the kernel and expire there. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.loops, this.queue]);
    await this.disconnecting;
    this.list.sync();
  }

  /** The range's blocks in force. */
  blocksOn(range: string): Block[] {
    return this.list.on(range).filter((block) => isActive(block));
  }

  /** Each range's blocks, ended and lifted ones too. */
  recordsOf(ranges: readonly string[]): Map<string, Block[]> {
    return this.list.recordsOf(ranges);
  }

  /** Whether an operator's removal bars a block for this incident, on evidence of that time. */
  isBarredByRemoval(range: string, incidentId?: string, evidence = Date.now()): boolean {
    const blocks = this.list.on(range);
    return blocks.some(({ lifted, incidentId: liftedFrom }) => {
      // A block that was made since then, as by hand, takes the removal back.
      if (lifted === undefined || blocks.some((block) => isActive(block) && block.created > lifted)) return false;
      const sameIncident = incidentId !== undefined && liftedFrom === incidentId;
      return sameIncident || evidence <= lifted || Date.now() - lifted < GRACE_AFTER_REMOVAL_MS;
    });
  }

  /** Adds or extends blocks, never shortening one. Gives whether the firewall took the change. */
  block(requests: readonly BlockRequest[]): Promise<boolean> {
    const now = Date.now();
    for (const request of requests) {
      const earlier = this.blocksOn(request.address).find((block) => keyOf(block) === keyOf(request));
      if (this.isBarredByRemoval(request.address, request.incidentId)) continue;
      if (request.expires <= (earlier?.expires ?? now)) continue;
      this.list.put({ ...request, created: earlier?.created ?? now });
      this.outdated = true;
    }
    return this.tryToReconcile();
  }

  /**
   * Makes the blocks of `origin` exactly those requested. This host's own say wins: a protection, an operator's removal
   * and a block of another origin all stay as they are.
   */
  async adopt(origin: string, requests: readonly Omit<BlockRequest, "origin">[]): Promise<boolean> {
    const protectionOf = protectionFinder(await this.options.protections.current(PROTECTION_AGE_MS));
    const now = Date.now();
    const active = this.list.active();
    for (const request of requests) {
      const earlier = active.get(keyOf(request))?.block;
      active.delete(keyOf(request));
      if (earlier ? earlier.origin !== origin || earlier.expires === request.expires : request.expires <= now) continue;
      if (this.isBarredByRemoval(request.address, request.incidentId)) continue;
      if (protectionOf(Network.parse(request.address))) continue;
      this.list.put({ ...request, origin, created: earlier?.created ?? now });
      this.outdated = true;
    }
    for (const { block } of active.values()) {
      if (block.origin !== origin) continue;
      this.list.put({ ...block, expires: now });
      this.outdated = true;
    }
    return this.tryToReconcile();
  }

  /** Brings the firewall up to date once, after any update that is under way. */
  reconcile(): Promise<void> {
    const update = this.queue.then(() => this.update());
    this.queue = update.catch(() => {});
    return update;
  }

  /** The same, but a failure is told to the user. Gives whether it worked. */
  async tryToReconcile(): Promise<boolean> {
    try {
      await this.reconcile();
    } catch (error) {
      this.faults.failed(error);
      this.fault = { message: (error as Error).message, since: this.syncedAt };
      return false;
    }
    this.fault = undefined;
    this.faults.succeeded();
    return true;
  }

  private async update(): Promise<void> {
    const protections = await this.options.protections.current(PROTECTION_AGE_MS);
    const spared = protections.map(({ network }) => network);
    const readAt = Date.now();
    const changedElsewhere = this.list.sync();
    const { revision } = this.list;
    if (changedElsewhere || this.outdated || `${spared}` !== this.spared) {
      this.list.endProtected(protections);
      const blocked = this.list.active();
      this.outdated = false;
      await this.options.firewall.apply({ blocked, spared }).catch((error) => {
        this.outdated = true;
        throw error;
      });
      this.disconnect({ blocked, spared }, `${spared}` === this.spared ? this.applied : new Map());
      this.spared = `${spared}`;
      this.applied = blocked;
    }
    this.revision = revision;
    this.syncedAt = readAt;
  }

  /** Listing sockets can be slow, so it runs beside later updates, and takes together the blocks that wait for it. */
  private disconnect({ blocked, spared }: FirewallState, before: FirewallState["blocked"]): void {
    const now = Date.now();
    for (const [key, entry] of blocked) if ((before.get(key)?.expires ?? 0) <= now) this.toDisconnect.set(key, entry);
    this.disconnecting = this.disconnecting.then(async () => {
      const due = new Map([...this.toDisconnect].filter(([key]) => this.applied.has(key)));
      this.toDisconnect = new Map();
      if (due.size === 0) return;
      await this.options.firewall.disconnect?.({ blocked: due, spared }).then(
        () => this.disconnectFaults.succeeded(),
        (error) => this.disconnectFaults.failed(error),
      );
    });
  }

  private async followStore(): Promise<number> {
    return (await this.tryToReconcile()) ? STORE_POLL_MS : SHORTEST_VERIFY_MS;
  }

  private async readBack(): Promise<number> {
    const start = performance.now();
    const intact = await this.options.firewall.verify().catch((error) => {
      // Ctrl-C ends nft too.
      if (!this.stopping.signal.aborted) this.faults.failed(error);
      return true;
    });
    const took = performance.now() - start;
    if (!intact && !this.outdated) {
      this.outdated = true;
      // Connections may have been made meanwhile.
      this.applied = new Map();
      this.restores++;
      this.options.onNotice?.("Something else changed Weir's firewall table; restoring it.");
      await this.tryToReconcile();
    }
    return Math.max(SHORTEST_VERIFY_MS, took / VERIFY_SHARE);
  }

  /** `step` gives the pause before its next run. */
  private async repeat(step: () => Promise<number>): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) await sleep(await step(), undefined, { signal }).catch(() => {});
  }
}
