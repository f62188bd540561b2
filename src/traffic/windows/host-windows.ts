import { isIpv4, type Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, Protocol, SOURCE } from "../../input/packets/packet.ts";
import type { FlowKey } from "../flow-index.ts";
import { ACTIVITY_WORDS, ActivityLog, COUNTS, Count } from "./activity.ts";
import { OpenWindows } from "./open-windows.ts";
import { hashViews, View } from "./window-key.ts";
import { LONGEST_WINDOW, WINDOW_LENGTHS } from "./window-lengths.ts";
import type { WindowSummary } from "./window-summary.ts";
import { WindowWorkspace } from "./window-workspace.ts";

const LOG_ROWS = 1 << 18;
/** A packet this little behind the current tick is merely out of order, and joins it. */
const REORDERING = SECOND;

export interface HostWindowOptions {
  /** Only conversations towards these networks count. By default, all do. */
  home?: readonly Network[];
  /** Below 1 for a sensor that sees only a part of each host's traffic. */
  leastEvidence?: number;
  /** Called as each tick ends, at time `now`, with the windows that closed. The summaries are reused afterwards. */
  onWindows: (windows: readonly WindowSummary[], now: number) => void;
}

export function isWindowedProtocol(protocol: number): boolean {
  return (
    protocol === Protocol.tcp || protocol === Protocol.udp || protocol === Protocol.icmp || protocol === Protocol.icmpv6
  );
}

export function isMulticast(words: Int32Array, at: number): boolean {
  return isIpv4(words, at) ? words[at + 3] >>> 28 === 0xe || words[at + 3] === -1 : words[at] >>> 24 === 0xff;
}

/** Groups conversations' activity into clock-aligned windows by host. Any source of traffic can feed it. */
export class HostWindows {
  readonly log = new ActivityLog(LOG_ROWS);
  /** Changes whenever the rows handed out so far stop taking counts. */
  epoch = 1;
  /** Times that the log filled in mid-window, when the slightest activity is forgotten. */
  overflows = 0;
  private readonly workspace = new WindowWorkspace(this.log);
  /** Shortest first. */
  private readonly open: OpenWindows[] = [];
  private readonly tick: OpenWindows;
  private readonly home: readonly Network[];
  private readonly leastEvidence: number;

  constructor(private readonly options: HostWindowOptions) {
    for (let length = WINDOW_LENGTHS.length - 1; length >= 0; length--) {
      this.open.unshift(new OpenWindows(length, this.workspace, this.open[0]));
    }
    this.tick = this.open[0];
    this.home = options.home ?? [];
    this.leastEvidence = options.leastEvidence ?? 1;
  }

  get dropped(): number {
    return this.workspace.dropped;
  }

  /** Whether `time` is within the longest window's length of the current tick, if there is one. */
  isNear(time: number): boolean {
    return !(Math.abs(time - this.tick.start) > LONGEST_WINDOW);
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
   * Starts a log row for a conversation and returns it, or -1 if its responder is of no interest. `key` runs from the
   * initiator unless `isReply`. `lastTime` is when the conversation was last active, NaN if never.
   */
  beginActivity(key: FlowKey, isReply: boolean, time: number, startTime: number, lastTime: number): number {
    if (!this.watches(key.addresses, isReply ? SOURCE : DESTINATION)) return -1;
    const { log, open } = this;
    if (log.rows === log.capacity) this.makeRoom();
    let firstInWindow = 0;
    for (let length = 0; length < open.length; length++)
      if (!open[length].contains(lastTime)) firstInWindow |= 1 << length;
    const row = log.append(key, isReply, time, firstInWindow);
    log.counts[row * COUNTS + Count.ageSeconds] = Math.max(0, time - startTime) / SECOND;
    hashViews(log.words, row * ACTIVITY_WORDS, this.workspace.hashes, row);
    return row;
  }

  private watches(addresses: Int32Array, at: number): boolean {
    if (isMulticast(addresses, at)) return false;
    for (let network = 0; network < this.home.length; network++)
      if (this.home[network].contains(addresses, at)) return true;
    return this.home.length === 0;
  }

  private close(ended: readonly OpenWindows[], now: number): void {
    const closed: WindowSummary[] = [];
    for (const window of ended) window.close(this.leastEvidence, closed);
    if (ended.length === this.open.length) this.keepRows(new Int32Array(0));
    this.epoch++;
    if (!Number.isNaN(now)) this.options.onWindows(closed, now);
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

  private keepRows(rows: Int32Array): void {
    for (const window of this.open) window.renumber(rows);
    this.workspace.keepRows(rows);
    this.epoch++;
  }
}
