import { isMulticast, type Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, Protocol, SOURCE } from "../../input/packets/packet.ts";
import { REORDERING } from "../clock.ts";
import type { FlowKey } from "../flow-index.ts";
import type { TableSizes } from "../table-sizes.ts";
import { tableSizes } from "../table-sizes.ts";
import { ACTIVITY_WORDS, ActivityLog, COUNTS, Count } from "./activity.ts";
import { OpenWindows } from "./open-windows.ts";
import { PrefixWindows } from "./prefix-windows.ts";
import { hashViews, View } from "./window-key.ts";
import { WINDOW_LENGTHS } from "./window-lengths.ts";
import type { WindowSummary } from "./window-summary.ts";
import { WindowWorkspace } from "./window-workspace.ts";

export interface HostWindowOptions {
  /** Only the windows whose targets are in these networks are passed on. By default, all are. */
  home?: readonly Network[];
  /** Below 1 for a sensor that sees only a part of each host's traffic. */
  leastEvidence?: number;
  sizes?: TableSizes;
  /**
   * Called as each tick ends, at time `now`, with the windows that closed. The summaries are reused afterwards. Without
   * it, none are made.
   */
  onWindows?: (windows: readonly WindowSummary[], now: number) => void;
}

export function isWindowedProtocol(protocol: number): boolean {
  return (
    protocol === Protocol.tcp || protocol === Protocol.udp || protocol === Protocol.icmp || protocol === Protocol.icmpv6
  );
}

/** Groups conversations' activity into clock-aligned windows by host. Any source of traffic can feed it. */
export class HostWindows {
  readonly log: ActivityLog;
  /** Changes whenever the rows handed out so far stop taking counts. */
  epoch = 1;
  /** Times that the log filled in mid-window, when the slightest activity is forgotten. */
  overflows = 0;
  private readonly workspace: WindowWorkspace;
  private readonly prefixes: PrefixWindows;
  /** Shortest first. */
  private readonly open: OpenWindows[] = [];
  private readonly tick: OpenWindows;
  private readonly home: readonly Network[];
  private readonly leastEvidence: number;

  constructor(private readonly options: HostWindowOptions) {
    const { activityRows, summaries } = options.sizes ?? tableSizes();
    this.log = new ActivityLog(activityRows);
    this.workspace = new WindowWorkspace(this.log);
    this.prefixes = new PrefixWindows(this.workspace);
    for (let length = WINDOW_LENGTHS.length - 1; length >= 0; length--) {
      this.open.unshift(new OpenWindows(length, this.workspace, summaries[length], this.open[0]));
    }
    this.tick = this.open[0];
    this.home = options.home ?? [];
    this.leastEvidence = options.leastEvidence ?? 1;
  }

  get crowdedOut(): number {
    return this.workspace.crowdedOut;
  }

  get dropped(): number {
    return this.workspace.dropped;
  }

  /** Closes the windows that `time` lies outside, whether it moved on or stepped back. */
  advanceTo(time: number): void {
    if (!(time < this.tick.end && time >= this.tick.start - REORDERING)) this.endTick(time);
  }

  private endTick(time: number): void {
    const ended = this.open.filter((window) => !window.contains(time));
    this.close(ended, time);
    for (const window of ended) window.moveTo(time);
  }

  finish(): void {
    this.close(this.open, this.tick.end);
    for (const window of this.open) window.moveTo(Number.NaN);
  }

  /**
   * Starts a log row for a conversation and returns it, or -1 if its responder is a multicast group. `key` runs from the
   * initiator unless `isReply`. `lastTime` is when the conversation was last active, NaN if never.
   */
  beginActivity(key: FlowKey, isReply: boolean, time: number, startTime: number, lastTime: number): number {
    if (isMulticast(key.addresses, isReply ? SOURCE : DESTINATION)) return -1;
    const { log, open } = this;
    if (log.rows === log.capacity) {
      if (this.options.onWindows) this.makeRoom();
      else this.discardRows();
    }
    let firstInWindow = 0;
    for (let length = 0; length < open.length; length++)
      if (!open[length].contains(lastTime)) firstInWindow |= 1 << length;
    const row = log.append(key, isReply, time, firstInWindow);
    log.counts[row * COUNTS + Count.ageSeconds] = Math.max(0, time - startTime) / SECOND;
    hashViews(log.words, row * ACTIVITY_WORDS, this.workspace.hashes, row);
    return row;
  }

  private readonly isAtHome = (window: WindowSummary): boolean =>
    this.home.some((network) => network.overlaps(window.target()));

  private close(ended: readonly OpenWindows[], now: number): void {
    const { onWindows } = this.options;
    if (!onWindows) {
      this.discardRows();
      return;
    }
    const closed: WindowSummary[] = [];
    const { firstRow, start } = this.tick;
    for (const window of ended) {
      window.close(this.leastEvidence, closed);
      if (window === this.tick) this.prefixes.close(firstRow, start, closed);
    }
    if (ended.length === this.open.length) this.keepRows(new Int32Array(0));
    this.epoch++;
    if (!Number.isNaN(now)) onWindows(this.home.length > 0 ? closed.filter(this.isAtHome) : closed, now);
    for (const summary of closed) this.workspace.giveBack(summary);
  }

  /** Summarises the full log early. What goes to quiet targets is kept, so that a flood cannot hide a slow attack. */
  private makeRoom(): void {
    this.overflows++;
    const [tick, ...longer] = this.open;
    tick.summarise(this.leastEvidence);
    const quiet = this.workspace.unsummarisedRows(View.target, this.log.capacity / 2);
    for (const window of longer) window.summarise(this.leastEvidence);
    this.keepRows(quiet);
  }

  private discardRows(): void {
    this.log.shrink(0);
    this.epoch++;
  }

  private keepRows(rows: Int32Array): void {
    for (const window of this.open) window.renumber(rows);
    this.workspace.keepRows(rows);
    this.epoch++;
  }
}
