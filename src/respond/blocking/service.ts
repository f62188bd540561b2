import { isIpv4, Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { THIS_SERVER } from "../../input/messages/message.ts";

export const PROTOCOL_NUMBERS = { tcp: 6, udp: 17 };

/** What a block keeps its range from, where that is less than the whole host. */
export interface Service {
  readonly protocol: keyof typeof PROTOCOL_NUMBERS;
  readonly port: number;
  /** An address or range, or `0.0.0.0` for this host's own addresses. Without one, the port of every address. */
  readonly target?: string;
}

/** Reads `22`, `22/tcp` or `53/udp`. */
export function parsePort(text: string): Service {
  const [, port, protocol = "tcp"] = /^(\d{1,5})(?:\/(tcp|udp))?$/.exec(text.trim().toLowerCase()) ?? [];
  if (Number(port) >= 1 && Number(port) <= 65_535) return { protocol: protocol as "tcp" | "udp", port: Number(port) };
  throw new InputError(`"${text}" is not a port; write it like 22 or 53/udp`);
}

/** Whether one packet can come from `source` and go to `target`. */
export function canReach(source: Network, target: string): boolean {
  return target === THIS_SERVER || isIpv4(source.words) === !target.includes(":");
}

/** The service in its one spelling. Refuses one that no firewall rule for `source` could hold. */
export function checkService({ protocol, port, target }: Service, source: Network): Service {
  const service = parsePort(`${port}/${protocol}`);
  if (target === undefined) return service;
  const range = `${Network.parse(target)}`;
  if (!canReach(source, range)) throw new InputError(`${source} cannot reach ${range}; one is IPv4 and the other IPv6`);
  return { ...service, target: range };
}

/** Like "TCP port 22 at 192.0.2.10". */
export function describeService(service?: Service): string {
  if (!service) return "the whole host";
  const { protocol, port, target } = service;
  const place = target === undefined ? "" : ` at ${target === THIS_SERVER ? "this server" : target}`;
  return `${protocol.toUpperCase()} port ${port}${place}`;
}
