import { isIpv4, Network } from "../../core/address.ts";
import { Recent } from "../../core/recent.ts";
import { CoveringRange } from "../../traffic/windows/sketches.ts";
import type { FlowGroup } from "./flow-group.ts";

/** A source that attacks more hosts of one network than this is sweeping it. */
const MOST_SEPARATE_TARGETS = 8;
/** An IPv4 /16 and an IPv6 /48. A wider range would swallow unrelated incidents. */
const NETWORK_BITS = { ipv4: 112, ipv6: 48 };

interface Reach {
  readonly targets: Set<string>;
  readonly range: CoveringRange;
}

/** Widens the targets of a source that works through a network, so that its sweep is one incident. */
export class Sweeps {
  private readonly reaches: Recent<Reach>;

  constructor(memory: number) {
    this.reaches = new Recent(memory, () => ({ targets: new Set(), range: new CoveringRange() }));
  }

  get evicted(): number {
    return this.reaches.evicted;
  }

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
    const reach = this.reaches.get(key, now);
    reach.range.add(target.words, 0, target.prefixBits);
    if (reach.targets.size <= MOST_SEPARATE_TARGETS) reach.targets.add(`${target}`);
    return reach;
  }
}
