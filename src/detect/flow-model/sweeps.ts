import { isIpv4, Network } from "../../core/address.ts";
import { CoveringRange } from "../../flow/windows/sketches.ts";
import type { FlowGroup } from "./flow-group.ts";

/** A source that attacks more hosts of one network than this is sweeping it. */
const MOST_SEPARATE_TARGETS = 8;
const MOST_TRACKED = 10_000;
/** An IPv4 /16 and an IPv6 /48. A wider range would swallow unrelated incidents. */
const NETWORK_BITS = { ipv4: 112, ipv6: 48 };

interface Reach {
  readonly targets: Set<string>;
  readonly range: CoveringRange;
  lastSeen: number;
}

/** Widens the targets of a source that works through a network, so that its sweep is one incident. */
export class Sweeps {
  private readonly reaches = new Map<string, Reach>();

  constructor(private readonly memory: number) {}

  /** The target to report for each group. */
  targetsOf(groups: readonly FlowGroup[], now: number): Network[] {
    const reaches = groups.map((group) => this.note(group, now));
    return reaches.map((reach, at) =>
      reach && reach.targets.size > MOST_SEPARATE_TARGETS ? reach.range.toNetwork() : groups[at].target,
    );
  }

  private note({ kind, target, soleSource }: FlowGroup, now: number): Reach | undefined {
    if (soleSource === undefined) return undefined;
    const network = new Network(target.words, isIpv4(target.words) ? NETWORK_BITS.ipv4 : NETWORK_BITS.ipv6);
    const key = `${kind} ${soleSource} ${network}`;
    let reach = this.reaches.get(key);
    if (!reach || Math.abs(now - reach.lastSeen) > this.memory) {
      if (this.reaches.size >= MOST_TRACKED) this.reaches.clear();
      reach = { targets: new Set(), range: new CoveringRange(), lastSeen: now };
      this.reaches.set(key, reach);
    }
    reach.lastSeen = now;
    reach.range.add(target.words, 0, target.prefixBits);
    if (reach.targets.size <= MOST_SEPARATE_TARGETS) reach.targets.add(`${target}`);
    return reach;
  }
}
