/** The packets that a filter is about. All that is given must hold. */
export interface Match {
  /** An address or a range. */
  readonly destination: string;
  readonly protocol: number;
  readonly sourcePorts?: readonly number[];
  readonly destinationPorts?: readonly number[];
  /** Of SYN and ACK, exactly these are set. */
  readonly tcpFlags?: number;
  /** Its datagrams come in fragments. Those after the first have no ports, and belong to the match all the same. */
  readonly fragments?: boolean;
  // A filter that cannot express the rest selects more than should be dropped.
  readonly exceptDestinationPorts?: readonly number[];
  /** Leaves out replies to the host's own requests, answered conversations, ICMP errors and neighbour discovery. */
  readonly unsolicited?: boolean;
  /**
   * Treats each source apart, since one limit for all would drop nearly every real client along with a flood. `excess`
   * is what a source sends over a rate. `first` is its first packet, which a real client sends again and a made-up one does not.
   */
  readonly perSource?: "excess" | "first";
}
