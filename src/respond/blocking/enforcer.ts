import { setTimeout as sleep } from "node:timers/promises";
import { Network } from "../../core/address.ts";
import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Incident } from "../../incidents/incident.ts";
import type { Store } from "../store/store.ts";
import { Trouble } from "../trouble.ts";
import { type Block, isActive } from "./block.ts";
import { BlockList } from "./block-list.ts";
import type { Firewall } from "./firewall.ts";
import type { ProtectionWatch } from "./protection-watch.ts";
import { protectionFinder } from "./protections.ts";

const STORE_POLL_MS = 200;
const SHORTEST_VERIFY_MS = 2000;
/** Reading many blocks back is slow, so it gets no more than this share of the time. */
const VERIFY_SHARE = 0.05;
const PROTECTION_AGE_MS = 10_000;
/** After an operator's removal, no incident blocks the range again for this long, and the same incident never does. */
const PARDON_MS = 600_000;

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
  private readonly list: BlockList;
  private readonly trouble: Trouble;
  private readonly stopping = new AbortController();
  private loops: Promise<unknown> = Promise.resolve();
  private queue: Promise<unknown> = Promise.resolve();
  private outdated = true;
  private spared = "";
  private expiries: number[] = [];
  private restores = 0;

  constructor(private readonly options: EnforcerOptions) {
    this.list = new BlockList(options.store, options);
    this.trouble = new Trouble("update the firewall", options.onNotice);
  }

  get counters(): Counters {
    const now = Date.now();
    return {
      activeBlocks: this.expiries.reduce((count, expires) => count + Number(expires > now), 0),
      evictedBlocks: this.list.evicted,
      blockSaveFailures: this.list.trouble.count,
      firewallRestores: this.restores,
      firewallFailures: this.trouble.count,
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
    this.list.sync();
  }

  standing(range: string, incidentId?: Incident["id"]): "blocked" | "lifted" | undefined {
    const block = this.list.get(range);
    if (block?.lifted === undefined) return block && isActive(block) ? "blocked" : undefined;
    const sameIncident = incidentId !== undefined && block.incidentId === incidentId;
    return sameIncident || Date.now() - block.lifted < PARDON_MS ? "lifted" : undefined;
  }

  /** Adds or extends blocks, never shortening one. Gives whether the firewall took the change. */
  block(requests: readonly BlockRequest[]): Promise<boolean> {
    const now = Date.now();
    for (const request of requests) {
      const standing = this.standing(request.address, request.incidentId);
      const earlier = standing === "blocked" ? this.list.get(request.address) : undefined;
      if (standing === "lifted" || request.expires <= (earlier?.expires ?? now)) continue;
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
      const earlier = active.get(request.address)?.block;
      active.delete(request.address);
      if (earlier ? earlier.origin !== origin || earlier.expires === request.expires : request.expires <= now) continue;
      if (this.standing(request.address, request.incidentId) === "lifted") continue;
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

  private async update(): Promise<void> {
    const protections = await this.options.protections.current(PROTECTION_AGE_MS);
    const spared = protections.map(({ network }) => network);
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
      this.spared = `${spared}`;
      this.expiries = Array.from(blocked.values(), ({ expires }) => expires);
    }
    this.revision = revision;
  }

  private async tryToReconcile(): Promise<boolean> {
    try {
      await this.reconcile();
    } catch (error) {
      this.trouble.failed(error);
      return false;
    }
    this.trouble.succeeded();
    return true;
  }

  private async followStore(): Promise<number> {
    return (await this.tryToReconcile()) ? STORE_POLL_MS : SHORTEST_VERIFY_MS;
  }

  private async readBack(): Promise<number> {
    const start = performance.now();
    const intact = await this.options.firewall.verify().catch((error) => {
      // Ctrl-C ends nft too.
      if (!this.stopping.signal.aborted) this.trouble.failed(error);
      return true;
    });
    const took = performance.now() - start;
    if (!intact && !this.outdated) {
      this.outdated = true;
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
