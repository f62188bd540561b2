import { SECOND } from "../../core/time.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { Probe, type ProbeHistory, ProbeMark } from "../../traffic/history/probe-history.ts";

export const SCANS_PROFILE = "scans";

/** Of one source's probes at one host or, with `isSweep`, in one subnet. Counts over a span fade. */
export function scanFeatures(history: ProbeHistory, slot: number, isSweep: boolean, isIcmp: boolean) {
  const day = (tally: Probe): number => history.tally(slot, tally, Span.day);
  const share = (tally: Probe): number => day(tally) / day(Probe.probes);
  const targets = day(Probe.newTargets);
  const lasted = (history.mark(slot, ProbeMark.lastNew) - history.mark(slot, ProbeMark.firstNew)) / SECOND;
  return {
    is_sweep: Number(isSweep),
    is_icmp: Number(isIcmp),
    targets_1d: targets,
    seconds_between_targets: lasted / targets,
    probes_per_target: day(Probe.probes) / targets,
    served_per_target: day(Probe.served) / targets,
    refused_share: share(Probe.refused),
    half_open_share: share(Probe.halfOpen),
    silent_share: share(Probe.silent),
    same_port_share: share(Probe.samePort),
    low_port_share: share(Probe.toLowPorts),
    high_port_share: share(Probe.toHighPorts),
    udp_share: share(Probe.datagrams),
  };
}

export type ScanFeatures = ReturnType<typeof scanFeatures>;
