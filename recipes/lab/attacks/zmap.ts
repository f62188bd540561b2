import { put } from "../rig/sandbox.ts";
import { sweep } from "../stories/scanning.ts";

export const packages = ["zmap", "iputils-ping"];

const PROBES = {
  syn: "-p 22",
  "syn-web": "-p 443",
  icmp: "-M icmp_echoscan",
  udp: "-M udp -p 5060 --probe-args=text:OPTIONS",
};

export const scenarios = Object.entries(PROBES).map(([name, probe]) =>
  sweep(`${name}-sweep`, { runs: 2 }, (run, subnet, attacker) => {
    // zmap's stock settings are for the Internet and leave out private ranges. These allow the run's subnet alone.
    const lists = `-C ${put("/srv/zmap.conf", "")} -w ${put("/srv/zmap-allowed", subnet)}`;
    const gateway = "$(ip neighbour show dev eth0 | awk '{ print $3 }')";
    return `ping -c 1 ${run.network.router.address}; zmap ${lists} -i eth0 -S ${attacker.address} -G ${gateway} -c 2 -r ${run.whole(5, 5000)} ${probe}`;
  }),
);
