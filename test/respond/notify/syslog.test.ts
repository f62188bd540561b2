import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Syslog } from "../../../src/respond/notify/syslog.ts";
import { report } from "../support.ts";

const HEADER = /^<(\d+)>1 2026-01-02T03:04:07\.123456Z [!-~]+ weir \d+ incident - /;
const life = (fields) => ["open", "update", "closed"].map((state) => report({ state, ...fields }));

test("an incident is one datagram of RFC 5424, in ASCII and within 2,048 bytes", async () => {
  const server = createSocket("udp4").bind(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const syslog = new Syslog({ syslog: `127.0.0.1:${server.address().port}`, syslogFacility: "local5" });
  const received = once(server, "message");
  for (const one of life({ reasons: ["a\n<0>1 forged", "é".repeat(2000)] })) syslog.write(one);
  await syslog.close();
  const message = `${(await received)[0]}`;
  expect(HEADER.exec(message)[1]).toBe(`${21 * 8 + 4}`);
  expect(message).toMatch(/- HTTP flood against 192.0.2.10:80 \| Incident a1, .* \| From: 203.0.113.5 \|/);
  expect(message).toMatch(/^[ -~]{2048}$/);
  expect(syslog.counters).toEqual({ syslogDeliveries: 1, syslogLosses: 0 });
});

test("on TCP each record follows its length, and a connection that the server closed is made again", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const syslog = new Syslog({ syslog: `tcp://127.0.0.1:${server.address().port}`, syslogFormat: "eve" });
  const [opening, ...rest] = life({ reasons: ["é😀"] });
  syslog.write(opening);
  const [first] = await once(server, "connection");
  await once(first, "data");
  await once(first.end(), "close");
  const second = once(server, "connection");
  for (const one of rest) syslog.write(one);
  await syslog.close();
  const records = [];
  for (let stream = await text((await second)[0]); stream; ) {
    const [prefix, length] = /^(\d+) /.exec(stream);
    const end = prefix.length + Number(length);
    records.push(JSON.parse(stream.slice(prefix.length, end).replace(HEADER, "")).alert.metadata);
    stream = stream.slice(end);
  }
  expect(records).toMatchObject([{ state: ["update"], reasons: ["é😀"] }, { state: ["closed"] }]);
});

test("a server that has gone costs counted messages and one notice", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const [notices, settings] = [[], { syslog: `tcp://127.0.0.1:${server.address().port}` }];
  await once(server.close(), "close");
  const syslog = new Syslog(settings, { onNotice: (notice) => notices.push(notice) }, { firstRetryMs: 1 });
  for (const one of life()) syslog.write(one);
  await syslog.close();
  expect([syslog.counters.syslogLosses, notices]).toEqual([1, [expect.stringContaining("ECONNREFUSED")]]);
});
