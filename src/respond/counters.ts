interface Meaning {
  /** Follows the number in a sentence. */
  readonly words: string;
  /** It can fall as well as rise. */
  readonly gauge?: boolean;
  /** Any but zero means that something was missed. */
  readonly loss?: boolean;
  /** It counts a fault of the input that Weir made good. */
  readonly mended?: boolean;
}

/** What each counter of a detection means. */
export const COUNTERS: Readonly<Record<string, Meaning | undefined>> = {
  packets: { words: "IP packets read" },
  bytes: { words: "bytes of IP packets read" },
  skippedFrames: { words: "frames that held no readable IP packet" },
  unreadFrames: { words: "frames whose traffic could not be read, and was not judged", loss: true },
  unjudgedMulticast: { words: "packets or flow records to multicast or broadcast addresses, which are not judged" },
  unjudgedProtocols: { words: "packets or flow records that are not TCP, UDP or ICMP, and so are not judged" },
  uncountedRecords: {
    words: "flow records with no packet counts, which were not judged; run Zeek with -C",
    loss: true,
  },
  judgedShare: { words: "share of the traffic that the detectors looked at", gauge: true },
  duplicatePackets: { words: "duplicate packets removed", mended: true },
  duplicateRecords: { words: "flow records removed because another exporter or log had reported them", mended: true },
  realignedPackets: { words: "packets of a second clock moved to the time of the first", mended: true },
  clockSkewSeconds: {
    words: "seconds between the clocks of the two directions, so answers look unasked; shift one with editcap -t",
    gauge: true,
    loss: true,
  },
  records: { words: "flow records read" },
  lookups: { words: "DNS look-ups read from logs" },
  hellos: { words: "TLS hellos read from logs" },
  requests: { words: "HTTP requests read from logs" },
  logins: { words: "logins read from logs" },
  otherRecords: { words: "records and lines that tell of no traffic" },
  lateRecords: { words: "flow records that began before the windows still open, and were counted later or in part" },
  malformedMessages: { words: "messages in packets that broke their protocol's rules" },
  conversations: { words: "conversations seen" },
  judged: { words: "rows scored by the models" },
  incidents: { words: "incidents opened" },
  repeatedIncidents: {
    words: "incidents of a followed log that an earlier run had reported",
  },
  ignoredIncidents: { words: "incidents that an ignore rule hid" },
  openIncidents: { words: "incidents still open", gauge: true },
  backlogSeconds: { words: "seconds behind the link", gauge: true },
  delaySeconds: { words: "seconds by which the judging of live records trails the clock", gauge: true },
  residentMemoryBytes: { words: "bytes of memory in use", gauge: true },
  activeBlocks: { words: "blocks in force", gauge: true },
  webhookDeliveries: { words: "messages posted to webhooks" },
  syslogDeliveries: { words: "messages sent to syslog" },
  upstreamRules: { words: "rules that the BGP speaker holds", gauge: true },
  bgpSessionsDown: { words: "BGP sessions down, so those routers hold no rule", gauge: true, loss: true },
  upstreamRefusals: { words: "floods that were not passed upstream", loss: true },
  upstreamFailures: { words: "failures of the BGP speaker", loss: true },
  firewallRestores: { words: "restores of the firewall table" },
  activityOverflows: { words: "times that a full activity table was summed up early" },
  storeFailures: { words: "failed writes to the store" },
  blockSaveFailures: { words: "failed writes of blocks to the store" },
  sentWindows: { words: "window summaries sent to the fleet" },
  sentBytes: { words: "bytes sent to the fleet" },
  bufferedBytes: { words: "bytes waiting for the fleet's server", gauge: true },
  receivedWindows: { words: "window summaries received from sensors" },
  lateBatches: { words: "batches that came too late to be merged", loss: true },
  droppedWindows: { words: "window summaries dropped while the server was away", loss: true },
  refusedMessages: { words: "fleet messages refused as damaged, of another version or over a limit", loss: true },
  kernelDrops: { words: "packets dropped by the kernel", loss: true },
  captureRestarts: { words: "restarts of the capture program", loss: true },
  malformedRecords: { words: "records, lines or datagrams that could not be read", loss: true },
  setsWithoutTemplate: { words: "sets of flow records skipped because their template had not come", loss: true },
  evictedTemplates: { words: "templates forgotten for lack of room", loss: true },
  refusedDatagrams: { words: "datagrams refused because their exporter is not permitted", loss: true },
  droppedRecords: { words: "flow records dropped for being over 15 minutes behind the rest", loss: true },
  evictedConversations: {
    words: "conversations forgotten early for lack of room, which may have hidden an attack; raise --memory",
    loss: true,
  },
  evictedStreams: { words: "conversations whose messages were left unread for lack of room", loss: true },
  evictedQuestions: { words: "DNS questions forgotten, for lack of room, before an answer came", loss: true },
  unreadQuicPackets: { words: "QUIC packets that came too fast to be decrypted", loss: true },
  evictedHistory: { words: "records of sources and services forgotten for lack of room" },
  crowdedOutWindows: { words: "host windows that held too little to be an attack, and gave way to others" },
  droppedActivities: {
    words: "host windows left out for lack of room, which may have hidden an attack; raise --memory",
    loss: true,
  },
  displacedIncidents: { words: "incidents closed early for lack of room", loss: true },
  skippedUpdates: { words: "incident updates overtaken before they were reported" },
  evictedBlocks: { words: "blocks ended early for lack of room", loss: true },
  firewallFailures: { words: "failed changes to the firewall", loss: true },
  storeLosses: { words: "incidents that did not reach the store", loss: true },
  storeTrafficLosses: { words: "seconds of traffic totals that did not reach the store", loss: true },
  eveLosses: { words: "records that did not reach the EVE file", loss: true },
  webhookLosses: { words: "records that did not reach the webhook", loss: true },
  syslogLosses: { words: "messages that did not reach syslog", loss: true },
};
