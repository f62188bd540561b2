import { FlowRecord, Protocol, Random, TcpFlag } from "weir-ids";

const BATCH = 30_000;
const CONVERSATIONS_A_SECOND = 5000;
const [CLIENTS, SERVERS] = [50_000, 2000];
const START = 1_767_225_600e6;
const { syn, ack, psh, fin } = TcpFlag;

/** A large site's traffic: name look-ups, web connections of which a few last long, and one part in ten a SYN flood. */
function conversation(index: number, random: Random): FlowRecord {
  const record = new FlowRecord();
  const pick = random.float();
  const [isFlood, isWeb] = [pick < 0.1, pick >= 0.4];
  const skewed = (most: number): number => Math.floor(most * random.float() ** 3);
  record.setIpv4(
    0,
    isFlood ? Math.floor(random.float() * 0x7fffffff) : 0x0a000000 + Math.floor(random.float() * CLIENTS),
  );
  record.setIpv4(4, 0x64400000 + (isFlood ? SERVERS : isWeb ? 4 + skewed(SERVERS - 4) : skewed(4)));
  record.protocol = isFlood || isWeb ? Protocol.tcp : Protocol.udp;
  record.sourcePort = 32_768 + Math.floor(random.float() * 28_000);
  record.destinationPort = isFlood || isWeb ? 443 : 53;
  record.end = START + Math.round((index * 1e6) / CONVERSATIONS_A_SECOND);
  record.start =
    record.end - (isFlood ? 0 : Math.round(isWeb ? 2e4 + 6e7 * random.float() ** 12 : 2e4 * random.float()));
  const packets = isWeb ? 6 + Math.floor(200 * random.float() ** 8) : 1;
  const flags = isFlood ? syn : isWeb ? syn | ack | psh | fin : 0;
  const [sent, returned] = [isFlood ? 0 : 30 + skewed(300), 60 + skewed(1300)];
  const header = record.protocol === Protocol.tcp ? 52 : 28;
  record.forward.set(packets, packets * (header + sent), flags, packets * sent);
  if (isFlood) record.backward.setSilent();
  else record.backward.set(packets, packets * (header + returned), flags, packets * returned);
  return record;
}

/** The site's conversations, in the order of their ends, a batch at a time. */
export function* siteRecords(conversations: number, seed: number): Iterable<FlowRecord[]> {
  const random = new Random(seed);
  for (let first = 0; first < conversations; first += BATCH) {
    yield Array.from({ length: Math.min(BATCH, conversations - first) }, (_, at) => conversation(first + at, random));
  }
}
