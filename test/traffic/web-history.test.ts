import { expect, test } from "vitest";
import { HttpRequest } from "../../src/input/messages/message.ts";
import { WebHistory } from "../../src/traffic/history/web-history.ts";

test("requests that may be forged cannot fill the table with records of servers", () => {
  const history = new WebHistory(256);
  for (let serverPort = 1; serverPort <= 1000; serverPort++) {
    const ends = { client: "203.0.113.7", clientPort: 1, server: "192.0.2.1", serverPort, protocol: 6, proved: false };
    history.addRequest(Object.assign(new HttpRequest(1e6, ends), { uri: "/", referrer: "https://a.example/" }));
  }
  expect([history.size, history.evicted]).toEqual([50, 0]);
});
