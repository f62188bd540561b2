import { expect, test } from "vitest";
import { CaptureParser } from "../../src/input/packets/capture-parser.ts";
import { Conversations } from "../../src/traffic/conversations/conversations.ts";
import { HostWindows } from "../../src/traffic/windows/host-windows.ts";
import { pcap } from "../input/frames.ts";
import { client, server } from "./meter/support.ts";

/** The conversations of frames that come at these seconds. */
function conversationsOf(...timed) {
  const ended = [];
  const windows = new HostWindows({ onWindows: () => {} });
  const conversations = new Conversations(windows, 16, { onEnded: (one) => ended.push({ ...one }) });
  new CaptureParser((packet) => {
    conversations.advanceTo(packet.time);
    conversations.addPacket(packet);
  }).push(pcap(timed.map(([second, frame]) => [second * 1e6, frame])));
  conversations.finish();
  return ended;
}

test("what follows a connection's report is not counted in the next conversation", () => {
  const [, next] = conversationsOf(
    [0, client("S")],
    [0, server("SA")],
    [0, client("FA")],
    [2, server("PA", { payload: 500 })],
    [2, client("A")],
    [4, client("S")],
  );
  expect(next).toMatchObject({ sentPackets: 1, replyPackets: 0, replyBytes: 0 });
});

test("a client that is met after its server is not charged with the server's bytes", () => {
  const request = [0, client("PA", { payload: 10 })];
  const [alone] = conversationsOf([0, client("A")], request);
  const [second] = conversationsOf([0, server("PA", { payload: 1000 })], [0, client("A")], request);
  expect(second).toMatchObject({ sentPackets: 2, replyBytes: 1000, sentIpBytes: alone.sentIpBytes });
});
