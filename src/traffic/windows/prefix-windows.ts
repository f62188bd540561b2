import { isIpv4 } from "../../core/address.ts";
import { mix32 } from "../../core/random.ts";
import { Protocol } from "../../input/packets/packet.ts";
import { ACTIVITY_WORDS, COUNTS, Count, PROTOCOL, RESPONDER } from "./activity.ts";
import { SUMMARISED } from "./evidence-tally.ts";
import { View, WINDOW_KEY_WORDS } from "./window-key.ts";
import { Length } from "./window-lengths.ts";
import type { WindowSummary } from "./window-summary.ts";
import type { WindowWorkspace } from "./window-workspace.ts";

/** In one tick. Less is no flood, or one that its few targets' own windows show. */
const LEAST = { conversations: 60, targets: 12 };
const CELLS = 1 << 12;
/** A prefix is an IPv4 /16 or an IPv6 /48, so the word that ends it keeps its upper half. */
const UPPER_HALF = -1 << 16;

/**
 * Each tick's windows of whole prefixes. They hold only what came to nothing, at hosts that were too quiet for a window
 * of their own, so neither a site's ordinary traffic nor a flood on one of its hosts dilutes them.
 */
export class PrefixWindows {
  private readonly cells = new Int32Array(CELLS);
  private readonly key = new Int32Array(WINDOW_KEY_WORDS);
  private readonly rows: Int32Array;

  constructor(private readonly workspace: WindowWorkspace) {
    this.rows = new Int32Array(workspace.log.capacity);
  }

  /** Call once the hosts' windows of the tick that began at `start`, and at the log's row `from`, are summarised. */
  close(from: number, start: number, closed: WindowSummary[]): void {
    const { workspace } = this;
    if (workspace.log.rows - from < LEAST.conversations) return;
    for (const rows of this.groups(from)) {
      if (rows.length < LEAST.conversations || !this.isSpread(rows)) continue;
      const summary = workspace.take();
      summary.reset(View.prefix, Length.tick, start, this.keyOf(rows[0]));
      summary.add(workspace.log, Int32Array.from(rows));
      closed.push(summary);
    }
  }

  private groups(from: number): Iterable<number[]> {
    const { cells, rows } = this;
    const { log, hashes } = this.workspace;
    let count = 0;
    for (let row = from; row < log.rows; row++) {
      if (hashes[View.target][row] === SUMMARISED || !this.cameToNothing(row)) continue;
      rows[count++] = row;
      cells[this.hashOf(row) & (CELLS - 1)]++;
    }
    const groups = new Map<number, number[]>();
    for (let at = 0; at < count; at++) {
      const hash = this.hashOf(rows[at]);
      if (cells[hash & (CELLS - 1)] < LEAST.conversations) continue;
      if (!groups.get(hash)?.push(rows[at])) groups.set(hash, [rows[at]]);
    }
    if (count > 0) cells.fill(0);
    return groups.values();
  }

  /** An answer to the last tick's opening counts too, so that those still in flight at a tick's end cancel out. */
  private cameToNothing(row: number): boolean {
    const { counts, words } = this.workspace.log;
    const at = row * COUNTS;
    const completes =
      counts[at + (words[row * ACTIVITY_WORDS + PROTOCOL] === Protocol.tcp ? Count.established : Count.answered)] > 0;
    if (counts[at + Count.opened] === 0) return completes;
    return !completes && !(counts[at + Count.replyPayloadBytes] > 0);
  }

  private isSpread(rows: readonly number[]): boolean {
    const hashes = this.workspace.hashes[View.target];
    const targets = new Set<number>();
    return rows.some((row) => targets.add(hashes[row]).size >= LEAST.targets);
  }

  private hashOf(row: number): number {
    const key = this.keyOf(row);
    return mix32(mix32(key[RESPONDER] ^ key[PROTOCOL]) ^ key[RESPONDER + 1] ^ key[RESPONDER + 3]);
  }

  private keyOf(row: number): Int32Array {
    const { key } = this;
    const { words } = this.workspace.log;
    const at = row * ACTIVITY_WORDS + RESPONDER;
    const ipv4 = isIpv4(words, at);
    key[RESPONDER] = words[at];
    key[RESPONDER + 1] = words[at + 1] & UPPER_HALF;
    key[RESPONDER + 2] = ipv4 ? words[at + 2] : 0;
    key[RESPONDER + 3] = ipv4 ? words[at + 3] & UPPER_HALF : 0;
    key[PROTOCOL] = words[row * ACTIVITY_WORDS + PROTOCOL];
    return key;
  }
}
