import { readFileSync } from "node:fs";
import { isIpv4, Network } from "../../core/address.ts";
import { canReach, type Service } from "./service.ts";

/** Where Linux, and so a container, starts to pick the ports of its own connections. */
const USUAL_CLIENT_PORT = 32_768;

/** The first number of a kernel setting, or NaN where the kernel has no such part. */
function setting(name: string): number {
  try {
    return Number.parseInt(readFileSync(`/proc/sys/net/${name}`, "utf8"), 10);
  } catch {
    return Number.NaN;
  }
}

/** What this host does with packets, as it stands now. */
export class NetworkStack {
  private readonly forwards4 = setting("ipv4/ip_forward") > 0;
  private readonly forwards6 = setting("ipv6/conf/all/forwarding") > 0;
  /** A firewall or address translation has turned connection tracking on. */
  readonly tracks = setting("netfilter/nf_conntrack_count") > 0;
  readonly firstClientPort = Math.min(setting("ipv4/ip_local_port_range") || USUAL_CLIENT_PORT, USUAL_CLIENT_PORT);

  forwards(source: Network): boolean {
    return isIpv4(source.words) ? this.forwards4 : this.forwards6;
  }

  /** On a host that forwards for nobody, every address leads to the same service, so the target is dropped. */
  localise(service: Service, range: string): Service {
    const { target, ...anywhere } = service;
    const source = Network.parse(range);
    return target !== undefined && this.forwards(source) && canReach(source, target) ? service : anywhere;
  }
}
