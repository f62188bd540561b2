import type { Counters } from "../core/counters.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { TrafficInput } from "../input/open-traffic.ts";
import type { FleetLayout } from "./nats/layout.ts";
import type {
  FleetDetectorSettings,
  FleetLayoutSettings,
  FleetMemberSettings,
  FleetResponseOptions,
  FleetSensorSettings,
} from "./settings.ts";

export type { FleetConnection } from "./settings.ts";
export type {
  FleetDetectorSettings,
  FleetLayout,
  FleetLayoutSettings,
  FleetMemberSettings,
  FleetResponseOptions,
  FleetSensorSettings,
};

// Each loads its own code, so that one machine never pays for the NATS client.

/** Makes the fleet's streams and buckets on a NATS server, unless they are there. */
export async function initFleet(settings: FleetLayoutSettings = {}, options: RunOptions = {}): Promise<FleetLayout> {
  return (await import("./nats/layout.ts")).initFleet(settings, options);
}

/** Sends summaries of `input` to the fleet until it ends or the signal aborts, and gives the final counters. */
export async function runFleetSensor(
  input: TrafficInput,
  settings: FleetSensorSettings = {},
  options: RunOptions = {},
): Promise<Counters> {
  return (await import("./sensor/run-sensor.ts")).runSensor(input, settings, options);
}

/** Merges and judges the sensors' summaries, and publishes incidents, until the signal aborts. */
export async function runFleetDetector(
  settings: FleetDetectorSettings = {},
  options: RunOptions = {},
): Promise<Counters> {
  return (await import("./detector/run-detector.ts")).runDetector(settings, options);
}

/** Stores and reports the fleet's incidents, and with `block` publishes the store's blocks, until the signal aborts. */
export async function runFleetCollector(
  settings: FleetMemberSettings = {},
  options: FleetResponseOptions = {},
): Promise<Counters> {
  return (await import("./response/run-collector.ts")).runCollector(settings, options);
}

/** Keeps the fleet's blocks in this host's firewall until the signal aborts. */
export async function runFleetEnforcer(
  settings: FleetMemberSettings = {},
  options: FleetResponseOptions = {},
): Promise<Counters> {
  return (await import("./response/run-enforcer.ts")).runEnforcer(settings, options);
}
