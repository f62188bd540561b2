import type { BlockedHost } from "./blocker.ts";
import { findLoggedServices } from "./logged-services.ts";
import { NetworkStack } from "./network-stack.ts";

/** `logs` are the files that are being followed. */
export function thisHost(logs: readonly string[] = []): BlockedHost {
  return {
    findLogged: (service, ranges) => findLoggedServices(service, ranges, logs),
    localiser() {
      const stack = new NetworkStack();
      return (service, range) => stack.localise(service, range);
    },
  };
}

/** A collector's own ports say nothing of the enforcers', and each of those fits a block to its host. */
export const FLEET_HOSTS: BlockedHost = { findLogged: async () => [], localiser: () => (service) => service };
