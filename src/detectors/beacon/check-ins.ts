import { crc32 } from "node:zlib";
import { ADDRESS_WORDS, formatAddress } from "../../core/address.ts";
import { readAddressText } from "../../core/read-address.ts";
import { type DnsLookup, type HttpRequest, judgedAnswers, type TlsHello } from "../../input/messages/message.ts";
import { DESTINATION, Protocol, SOURCE } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { readEnds } from "../../traffic/history/read-ends.ts";
import { isForProxy, siteIn } from "../../traffic/messages/site.ts";
import type { TableSizes } from "../../traffic/table-sizes.ts";
import { type Domain, domainOf, isUnvouched, Reputation } from "../compromise/domain.ts";
import { HostKey } from "../compromise/host-records.ts";
import { leavesLink } from "../compromise/lookups.ts";
import { type Destination, UNANSWERED } from "./features.ts";
import { Servers } from "./servers.ts";
import { Hosts, isPublic, leavesSite, Shown } from "./sides.ts";

/** Protocols that work by repeating themselves: DNS, NTP, SNMP, IPsec, syslog, STUN, Teredo, SIP and WireGuard. */
const ROUTINE_UDP = new Set([53, 123, 161, 162, 500, 514, 3478, 3544, 4500, 5060, 19_302, 41_641, 51_820]);
/** DNS, and fetching mail. */
const ROUTINE_TCP = new Set([53, 110, 143, 853, 993, 995]);
/** Without the request before it, only its port shows that a hello went to a proxy. */
const PROXY_PORTS = [3128, 8080];
const HIGHEST_SERVER_PORT = 1023;
const LOOKUP_RECORD = 1;

const isRoutine = (protocol: number, port: number): boolean =>
  protocol === Protocol.tcp ? ROUTINE_TCP.has(port) : protocol !== Protocol.udp || ROUTINE_UDP.has(port);

/** The server's half of a whole connection, where the sensor missed the client's. */
const isReplyAlone = ({ protocol, sourcePort, answered, closed, sentBytes }: EndedConversation): boolean =>
  !answered && closed && sentBytes > 0 && protocol === Protocol.tcp && sourcePort <= HIGHEST_SERVER_PORT;

/** Tells which observations could be check-ins, and with whom. Each method gives whether it has filled the fields. */
export class CheckIn {
  /** A destination is a domain where one is known, so that changing addresses and proxies do not hide it. */
  readonly key = new HostKey();
  time = 0;
  bytes = 0;
  /** It is a hello or a request with no name that fits. */
  unnamed = false;
  private domain?: Domain;
  private via: Destination["via"] = "connection";
  private readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  private protocol = 0;
  private port = 0;
  private readonly answer = new Int32Array(ADDRESS_WORDS);
  private readonly hosts: Hosts;
  private readonly servers: Servers;

  constructor({ beaconHistory, namedServers }: TableSizes) {
    this.hosts = new Hosts(beaconHistory);
    this.servers = new Servers(namedServers);
  }

  get destination(): Destination {
    const { addresses, protocol, port: serverPort, domain, via } = this;
    const [client, server] = [formatAddress(addresses, SOURCE), formatAddress(addresses, DESTINATION)];
    const showsLookups = this.hosts.has(addresses, Shown.lookups);
    return { ends: { client, server, serverPort, protocol }, domain, via, showsLookups };
  }

  readConversation(conversation: EndedConversation): boolean {
    const { addresses, hosts } = this;
    const reversed = isReplyAlone(conversation);
    if (!isPublic(conversation.addresses, reversed ? SOURCE : DESTINATION)) return false;
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++)
      addresses[word] = conversation.addresses[reversed ? word ^ ADDRESS_WORDS : word];
    const server = this.servers.find(addresses, DESTINATION);
    if (server) server.contacted = true;
    const { protocol, sentBytes, replyBytes } = conversation;
    const port = reversed ? conversation.sourcePort : conversation.destinationPort;
    const answered = reversed || conversation.answered;
    if (!conversation.opens || !leavesSite(addresses) || !hosts.isInside(addresses, answered)) return false;
    if (isRoutine(protocol, port)) return false;
    if (answered) hosts.show(addresses, Shown.connections);
    if (server && (server.isAskedByName || !isUnvouched(server.domain))) return false;
    this.fill(conversation.start, protocol, port, server?.domain, "connection");
    this.bytes = answered ? 1 + sentBytes + replyBytes || 0 : UNANSWERED;
    return true;
  }

  readVisit(visit: TlsHello | HttpRequest): boolean {
    const { addresses, hosts, servers } = this;
    const { logged, protocol, serverPort } = visit.ends;
    if (logged || !readEnds(visit.ends, addresses)) return false;
    const site = siteIn(visit);
    const toProxy =
      visit.type === "http" ? isForProxy(visit) : PROXY_PORTS.includes(serverPort) && !isPublic(addresses, DESTINATION);
    if (toProxy) return this.readProxied(visit, site);
    if (!leavesSite(addresses)) return false;
    const named = domainOf(site);
    const known = servers.find(addresses, DESTINATION);
    // Implants borrow a popular site's name for their requests. Browsers may hide their look-ups, but they use TLS.
    const isBorrowed =
      visit.type === "http" && named.reputation === Reputation.popular && !known && hosts.has(addresses, Shown.lookups);
    const fits = named.reputation !== Reputation.local && !isBorrowed;
    if (fits) servers.name(addresses, DESTINATION, named).isAskedByName = true;
    const domain = fits ? named : known?.domain;
    if (!hosts.isInside(addresses, true) || isRoutine(protocol, serverPort) || (domain && !isUnvouched(domain)))
      return false;
    this.fill(visit.time, protocol, serverPort, domain, "connection");
    this.unnamed = !domain;
    return true;
  }

  /** A look-up is itself the check-in if nobody uses its answer, though the host's connections are in view. */
  readLookup(lookup: DnsLookup): boolean {
    const { addresses, answer, hosts } = this;
    if (lookup.answers.length === 0 || !leavesLink(lookup) || !readEnds(lookup.ends, addresses)) return false;
    const domain = domainOf(lookup.query);
    if (domain.reputation === Reputation.local) return false;
    hosts.show(addresses, Shown.lookups);
    let found = false;
    let used = false;
    for (const text of judgedAnswers(lookup)) {
      if (!readAddressText(text, answer, 0) || !isPublic(answer, 0)) continue;
      found = true;
      used = this.servers.name(answer, 0, domain).contacted || used;
    }
    if (!found || used || domain.reputation !== Reputation.unfamiliar || !hosts.has(addresses, Shown.connections))
      return false;
    this.fill(lookup.time, lookup.ends.protocol, lookup.ends.serverPort, domain, "lookup");
    this.key.about(crc32(lookup.query) | 0, LOOKUP_RECORD);
    return true;
  }

  private readProxied(visit: TlsHello | HttpRequest, site: string): boolean {
    const { addresses, answer } = this;
    const isAddress = readAddressText(site.replace(/^\[|\]$/g, ""), answer, 0);
    const domain = isAddress ? undefined : domainOf(site);
    // Scanners from outside try every web server as a proxy.
    if (!this.hosts.isInside(addresses, false)) return false;
    if (isPublic(addresses, DESTINATION)) this.servers.name(addresses, DESTINATION, domainOf("")).isAskedByName = true;
    if (domain ? !isUnvouched(domain) : !isPublic(answer, 0)) return false;
    if (isAddress) addresses.set(answer, DESTINATION);
    this.fill(visit.time, Protocol.tcp, isAddress ? 0 : visit.ends.serverPort, domain, "proxy");
    this.unnamed = isAddress;
    return true;
  }

  private fill(
    time: number,
    protocol: number,
    port: number,
    domain: Domain | undefined,
    via: Destination["via"],
  ): void {
    const { key, addresses } = this;
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) key.addresses[word] = addresses[word];
    if (domain) key.about(domain.hash);
    else key.at(protocol, port);
    this.time = time;
    this.protocol = protocol;
    this.port = port;
    this.domain = domain;
    this.via = via;
    this.bytes = 0;
    this.unnamed = false;
  }
}
