import { expect, test } from "vitest";
import { Network } from "../../src/core/address.ts";
import { OrdinaryTraffic } from "../../src/detectors/windows/ordinary-traffic.ts";
import { Count, RESPONDER } from "../../src/traffic/windows/activity.ts";
import { View } from "../../src/traffic/windows/window-key.ts";

const [SERVER, PROXY] = ["192.0.2.10", "203.0.113.66"].map(Network.parse);

/** Five seconds in which the proxy alone used the server, only just enough to be judged. */
function quietWindow(seconds) {
  const key = new Int32Array(2 * RESPONDER);
  key.set(SERVER.words, RESPONDER);
  return {
    view: View.target,
    length: 1,
    protocol: 6,
    key,
    evidence: 1.1,
    lastTime: seconds * 1e6,
    totals: { [Count.packets]: 100, [Count.replyPayloadBytes]: 1000 },
    topTargetPorts: { heaviest: () => 0, keys: [443], bounds: [100] },
    topPeers: { heaviest: () => 0, weights: [100] },
    topPeerAddresses: PROXY.words,
  };
}

test("a proxy is still known when an attack shows only at the end of its first minute", () => {
  const ordinary = new OrdinaryTraffic();
  for (let seconds = 5; seconds < 660; seconds += 5) ordinary.remember(quietWindow(seconds));
  const shares = ordinary.sharesBefore({ target: SERVER, protocol: 6, targetPort: 443, start: 600e6 });
  expect(shares.get(`${PROXY}`)).toBeCloseTo(1);
});
