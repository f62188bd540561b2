import { Network } from "../core/address.ts";
import { formatDuration } from "../core/time.ts";
import { type Block, isActive } from "../respond/blocking/block.ts";
import { namedProtections, protectionFinder } from "../respond/blocking/protections.ts";
import { describeService } from "../respond/blocking/service.ts";
import type { DetectorStatus, FirewallFault } from "../respond/store/detector-status.ts";
import { isDetectorRunning } from "../respond/store/detector-status.ts";
import type { Store } from "../respond/store/store.ts";
import type { BlockView } from "./api.ts";
import { type Edge, edgeOf } from "./traffic-edge.ts";

/** How things stand at one request: which detectors run, and what their firewall really holds. */
export class LiveState {
  readonly statuses: readonly DetectorStatus[];
  readonly running: readonly DetectorStatus[];
  readonly firewall: DetectorStatus["firewall"];
  readonly fault?: FirewallFault;
  private protectionOf?: ReturnType<typeof protectionFinder>;

  constructor(readonly store: Store) {
    this.statuses = store.statuses();
    this.running = this.statuses.filter(isDetectorRunning);
    this.firewall = this.running.find(({ firewall }) => firewall)?.firewall;
    this.fault = this.firewall?.fault;
  }

  edge(): Edge {
    return edgeOf(this.store, this.running);
  }

  /** A firewall that refuses changes keeps the blocks that it had. */
  holds(block: Block): boolean {
    const { created, expires, lifted = Number.POSITIVE_INFINITY } = block;
    return this.fault
      ? created <= this.fault.since && this.fault.since < lifted && expires > Date.now()
      : isActive(block);
  }

  /** Whether the blocking detector's allow list or proxies let it pass. */
  isAllowed(address: string): boolean {
    this.protectionOf ??= protectionFinder(namedProtections(this.statuses.find(({ firewall }) => firewall) ?? {}));
    return this.protectionOf(Network.parse(address)) !== undefined;
  }

  viewBlock(block: Block): BlockView {
    const [active, held] = [isActive(block), this.holds(block)];
    const left = `${formatDuration(Math.max(1, Math.round((block.expires - Date.now()) / 1000)))} left`;
    const ended = block.lifted === undefined ? "Expired" : "Removed";
    const standing = active ? (held ? left : "Not yet in force") : held ? "Still blocked" : ended;
    return { ...block, scope: describeService(block.service), standing, active };
  }
}
