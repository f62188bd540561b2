/** The words of a conversation's record, which one cache line holds. */
export enum Word {
  state = 0,
  row = 1,
  epoch = 2,
  serverSequence = 3,
  /** When it entered the queue in which it waits to be reported, in milliseconds that wrap around. */
  queuedAt = 8,
  sentIpBytes = 9,
  /** The packets and payload bytes of each side since the conversation was last reported. */
  sentPackets = 10,
  sentBytes = 11,
  replyPackets = 12,
  replyBytes = 13,
  /** The analyzers' own notes. */
  analysis = 14,
  /** Where the client's unread bytes begin. */
  clientSequence = 15,
  count = 16,
}

/** The same record as doubles. */
export enum Time {
  start = 2,
  last = 3,
  count = 8,
}

export enum State {
  used = 1,
  /** The initiator is the receiver of the packet that made the index key. */
  flipped = 2,
  sawSyn = 4,
  sawSynAck = 8,
  answered = 16,
  established = 32,
  proved = 64,
  ended = 128,
  initiatorSpokeLast = 256,
  responderSpokeLast = 512,
  pinged = 1024,
  /** No analyzer wants any more of it. */
  opaque = 2048,
  refused = 4096,
  queued = 8192,
  reported = 16_384,
  /** It has gone on from HTTP to another protocol, such as WebSocket. */
  upgraded = 32_768,
  /** The bits from here up count the packets that an ICMP error may still be about. */
  oneUnrefused = 1 << 16,
  mostUnrefused = 1 << 30,
}
