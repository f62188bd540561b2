import { expect } from "vitest";
import { until } from "../../bench/support/lab.ts";

/** Every wait allows for a machine that is very busy. */
export const eventually = (what, check) => until(what, check, 120);

/** Resolves once the page comes, since a busy machine may miss one short try. */
export const served = (host, address, ...options) =>
  eventually(`${address} to answer`, () => host.reaches(address, ...options));

export const onPort = (port) => ["--connect-to", `:::${port}`];

export function blockByHand(lab, ...args) {
  const { status, stderr } = lab.server.weir("blocks", "add", ...args, "--store", lab.path("weir.db"));
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
}

/**
 * A host at 192.0.2.2 and 2001:db8:2::2 that the lab's server forwards for, by these rules of address translation. Behind a
 * switch it is as another machine would be, where the server cannot reach its sockets.
 */
export function addBackend(lab, rules, { behindSwitch = false } = {}) {
  const { server } = lab;
  const backend = lab.addHost(2);
  const next = behindSwitch ? lab.addHost(3) : backend;
  server.sh(`ip link add inner type veth peer name eth0 netns ${next.namespace}
    ip address add 192.0.2.1/24 dev inner; ip address add 2001:db8:2::1/64 dev inner nodad; ip link set inner up
    echo 1 > /proc/sys/net/ipv4/ip_forward; echo 1 > /proc/sys/net/ipv6/conf/all/forwarding
    nft 'add table inet nat; add chain inet nat in { type nat hook prerouting priority -100; }
      add chain inet nat out { type nat hook postrouting priority 100; }
      ${rules.map((rule) => `add rule inet nat ${rule}`).join("\n")}'`);
  if (behindSwitch) {
    next.sh(`ip link add switch type bridge; ip link add eth1 type veth peer name eth0 netns ${backend.namespace}
      ip link set eth0 master switch up; ip link set eth1 master switch up; ip link set switch up`);
  }
  backend.sh(`ip address add 192.0.2.2/24 dev eth0; ip address add 2001:db8:2::2/64 dev eth0 nodad; ip link set eth0 up
    ip route add default via 192.0.2.1; ip route add default via 2001:db8:2::1`);
  return backend;
}

/** The rules that publish a backend's port at one of the server's. */
export const publish = (outer, inner) => [
  `in iifname lab tcp dport ${outer} dnat ip to 192.0.2.2:${inner}`,
  `in iifname lab tcp dport ${outer} dnat ip6 to [2001:db8:2::2]:${inner}`,
];
