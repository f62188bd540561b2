import { createSocket } from "node:dgram";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { socketDrops } from "../../src/input/live/socket-drops.ts";

async function listen(host, port = 0) {
  const socket = createSocket({ type: "udp4", recvBufferSize: 1024 });
  onTestFinished(() => void socket.close());
  await once(socket.bind(port, host), "listening");
  return socket;
}

test.runIf(process.platform === "linux")("a listener's drops are not those of another on its port", async () => {
  const [flooded, sender] = [await listen("127.0.0.1"), await listen("127.0.0.1")];
  const { port } = flooded.address();
  const quiet = await listen("127.0.0.2", port);
  sender.connect(port, "127.0.0.1");
  await once(sender, "connect");
  await Promise.all(Array.from({ length: 100 }, () => new Promise((sent) => sender.send(Buffer.alloc(1000), sent))));
  expect(await socketDrops(flooded.address())).toBeGreaterThan(0);
  expect(await socketDrops(quiet.address())).toBe(0);
});
