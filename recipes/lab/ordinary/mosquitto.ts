import assert from "node:assert/strict";
import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { mosquitto } from "../servers/mqtt.ts";
import { loginScenarios, outage } from "../stories/mishaps.ts";

export const packages = ["mosquitto-clients"];

/** Devices behind one address, which all come back at once after an outage, and a sensor that publishes to them. */
async function fleet(run: Run, { port, user, password }: LoginService): Promise<void> {
  const broker = `-h ${SERVER} -p ${port} -u ${user} -P ${password} -t room/heat -q ${run.pick([0, 1, 2])} -k ${run.whole(5, 30)}`;
  const devices = run.whole(10, 100);
  const { gap } = run.note({ devices, gap: (devices / 100) * run.scale(0.3, 5) * Math.max(1, run.seconds / 100) });
  const [gateway, sensor] = [await run.client(), await run.client()];
  const [received] = await Promise.all([
    gateway.runFor(run.seconds, `seq ${devices} | xargs -P ${devices} -I{} mosquitto_sub ${broker}`),
    sensor.attempt(
      `while :; do echo 21.$RANDOM; sleep ${gap.toFixed(2)}; done | mosquitto_pub ${broker} -l`,
      run.seconds,
    ),
  ]);
  assert.match(received, /21\.\d/);
  run.expectLogins(gateway, { right: [devices] });
}

export const scenarios = [
  ...loginScenarios(mosquitto),
  scenario("subscribers", mosquitto, { runs: 3, longRuns: 1 }, fleet),
  scenario("reconnect-storm", mosquitto, { runs: 3, seconds: [40, 90] }, (run, broker) =>
    Promise.all([fleet(run, broker), outage(run, broker, "refused")]),
  ),
];
