import { InputError } from "./errors.ts";

export const MOST_TIMEOUT_SECONDS = 86_400;

/** In seconds, where a flow meter is not to use its usual ones. */
export interface FlowTimeouts {
  /** A flow ends this long after its first packet. */
  flowTimeout?: number;
  /** A flow also ends at a silence this long. */
  idleTimeout?: number;
  /** A longer gap within a flow is idle time. */
  activityTimeout?: number;
}

/** The timeouts alone, of options that may hold much else. Undefined if none is set. */
export function timeoutsOf({ flowTimeout, idleTimeout, activityTimeout }: FlowTimeouts): FlowTimeouts | undefined {
  const given = [flowTimeout, idleTimeout, activityTimeout].filter((seconds) => seconds !== undefined);
  if (!given.every((seconds) => seconds >= 1 && seconds <= MOST_TIMEOUT_SECONDS)) {
    throw new InputError("a timeout must be from a second to a day");
  }
  return given.length > 0 ? { flowTimeout, idleTimeout, activityTimeout } : undefined;
}
