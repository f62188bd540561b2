import { dnsmasq, unbound } from "../servers/dns.ts";
import { resolverScenarios } from "../stories/resolving.ts";

export const packages = ["unbound", "dnsmasq-base", "dnsperf"];

export const scenarios = resolverScenarios(dnsmasq, unbound);
