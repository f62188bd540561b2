import { expect, test } from "vitest";
import { Packet } from "../../../src/input/packets/packet.ts";
import { MeteredFlows } from "../../../src/traffic/meter/metered-flows.ts";
import { FLOW_PROFILES, findFlowProfile } from "../../../src/traffic/meter/profiles.ts";
import { Flow } from "../../../src/traffic/meter/record.ts";
import { pcap } from "../../input/frames.ts";
import { jsonLines, scratchFolder, weir } from "../../support/weir.ts";
import { CLIENT, datagram, meterIn, SERVER } from "./support.ts";

const { meter, store } = meterIn(scratchFolder());
const TALK = [0, 2, 4, 6, 16, 18].map((second) => [second * 1e6, datagram(CLIENT, SERVER)]);
const seconds = (rows, name) => rows.map((row) => row[name] / 1e6);

test.each(FLOW_PROFILES)("each time-out changes the rows of %s", async (profile) => {
  const durations = async (timeouts) => seconds(await meter(TALK, { profile, ...timeouts }), "Flow Duration");
  expect(await durations({})).toEqual([18]);
  expect(await durations({ idleTimeout: 9 })).toEqual([6, 2]);
  expect(await durations({ flowTimeout: 3 })).toEqual([2, 2, 2]);
  const longestIdle = async (timeouts) => seconds(await meter(TALK, { profile, ...timeouts }), "Idle Max");
  expect([await longestIdle({}), await longestIdle({ activityTimeout: 11 })]).toEqual([[10], [0]]);
});

test.each(FLOW_PROFILES)("%s gives a silent flow's row after the idle time-out, and keeps a busy flow", (profile) => {
  const ended = [];
  const flows = new MeteredFlows(
    findFlowProfile(profile, { idleTimeout: 5 }),
    ({ records, at }) => ended.push(records.fields[at + Flow.sourcePort]),
    () => {},
  );
  const send = (time, sourcePort) => flows.addPacket(Object.assign(new Packet(), { time, protocol: 17, sourcePort }));
  for (let second = 1; second <= 12; second++) {
    flows.advanceTo(second * 1e6);
    send(second * 1e6, 1);
    if (second <= 2) send(second * 1e6, 2);
  }
  expect(ended).toEqual([2]);
  flows.advanceTo(20e6);
  expect(ended).toEqual([2, 1]);
});

test("writeFlows awaits afterChunk", async () => {
  const afterChunk = () => Promise.reject(new Error("held back"));
  await expect(meter(TALK, { afterChunk })).rejects.toThrow("held back");
});

test("weir flows takes time-outs as durations, and refuses those that cannot apply", () => {
  const flows = (...flags) => weir(["flows", store(pcap(TALK)), "--json", ...flags]);
  expect(seconds(jsonLines(flows("--idle-timeout", "9s").stdout), "Flow Duration")).toEqual([6, 2]);
  expect(flows("--flow-timeout", "2d")).toMatchObject({ status: 2, stdout: "" });
  expect(flows("--flow-timeout", "9s", "--profile", "host-windows").stderr).toContain("do not apply");
});

test("reloading a model ends the open flows only if its time-outs have changed", () => {
  const withTimeout = (flowTimeout) => findFlowProfile("weir", { flowTimeout });
  let ended = 0;
  const flows = new MeteredFlows(
    withTimeout(30),
    () => ended++,
    () => {},
  );
  flows.addPacket(Object.assign(new Packet(), { time: 1e6, protocol: 17 }));
  flows.useProfile(withTimeout(30));
  expect(ended).toBe(0);
  flows.useProfile(withTimeout(60));
  expect(ended).toBe(1);
});
