import { expect, test } from "vitest";
import { OVER_TCP } from "./dialogues.ts";
import { clientHello, cryptoFrame, dns, dnsName, dnsRecord, quicInitial, tlsRecord } from "./messages.ts";
import {
  after,
  analyse,
  brief,
  briefs,
  client,
  datagrams,
  frames,
  HEADERS,
  later,
  raw,
  segments,
  server,
} from "./wire.ts";

const get = (path) => client(`GET ${path} HTTP/1.1\r\nHost: Example.org\r\nUser-Agent: curl\r\n\r\n`);
const answer = (status, length = 0) =>
  server(`HTTP/1.1 ${status} X\r\nContent-Length: ${length}\r\n\r\n`, "x".repeat(length));
const inPieces =
  (size) =>
  ({ data }) =>
    Array.from({ length: Math.ceil(data.length / size) }, (_, at) => [
      at * size,
      Math.min(data.length, (at + 1) * size),
    ]);
const without = (list, text) => list.filter(({ data }) => !data.includes(text));
const FTP = [
  server("220 Ready\r\n"),
  client("USER ann\r\n"),
  server("331 Password?\r\n"),
  client("PASS x\r\n"),
  server("530 No\r\n"),
];
const FTP_FAILURE = "ftp ann failed password";

test("a request has its fields, and the start of a long body", () => {
  const head =
    "POST /a HTTP/1.1\r\nHOST: Example.org:80\r\nuser-agent:curl \r\nReferer: /b\r\nAccept: */*\r\nContent-Length: 9000\r\n";
  const hops = "X-Forwarded-For: 203.0.113.1\r\nX-Forwarded-For: 203.0.113.2\r\n\r\n";
  const writes = [
    client(head, hops, "y".repeat(9000)),
    server("HTTP/1.1 302 Found\r\nLocation: /c\r\nContent-Length: 7\r\n\r\n"),
  ];
  expect(analyse(frames(segments(writes, { cut: inPieces(1400) }))).messages).toMatchObject([
    {
      ...{
        host: "example.org:80",
        agent: "curl",
        referrer: "/b",
        forwardedFor: "203.0.113.1, 203.0.113.2",
        location: "/c",
      },
      ...{
        headers: "Accept: */*\nContent-Length: 9000\n",
        body: "y".repeat(4096),
        requestBytes: 9000,
        responseBytes: 7,
      },
    },
  ]);
});

test("a huge head is bounded, and the next request is still found", () => {
  const huge = client(
    `GET /${"a".repeat(40_000)} HTTP/1.1\r\nX: ${"b".repeat(40_000)}\r\n`,
    "Y: z\r\n".repeat(9000),
    "\r\n",
  );
  const { messages } = analyse(frames(segments([huge, answer(414), get("/b"), answer(200)], { cut: inPieces(1400) })));
  expect(messages.map(({ status, uri }) => [status, uri.length])).toEqual([
    [414, 8192],
    [200, 2],
  ]);
  expect(messages[0].headers.length).toBeLessThanOrEqual(8192);
});

test("statuses stay with their requests past a long pipeline and a late answer", () => {
  const numbers = Array.from({ length: 70 }, (_, at) => at);
  const writes = [
    ...numbers.map((at) => get(`/${at}`)),
    ...numbers.map((at) => answer(400 + at)),
    get("/late"),
    after(20, answer(504)),
    get("/b"),
    answer(200),
  ];
  const expected = numbers.map((at) => `GET /${at} ${at < 6 ? 0 : 400 + at}`);
  expect(briefs(frames(segments(writes)))).toEqual([...expected, "GET /late 0", "GET /b 200"]);
});

test("unanswered and unfinished requests are told while their connections last", () => {
  const seen = (write) => analyse([...frames(segments([write], { closes: false })), ...later(100)]).messages[0].seen;
  expect(seen(get("/"))).toBeLessThan(15);
  expect(seen(client("GET / HTTP/1.1\r\nX: y\r\n"))).toBeLessThan(65);
});

test("a kept-alive connection that wakes is watched again, and one that sleeps on is let go", () => {
  const woken = frames(segments([get("/a"), answer(200), after(30, get("/b"))], { closes: false }));
  const { messages } = analyse([...woken, ...later(100)]);
  expect(messages.map(brief)).toEqual(["GET /a 200", "GET /b 0"]);
  expect(messages[1].seen).toBeLessThan(45);

  const evictedAfter = (seconds) => {
    const first = frames(segments([get("/a"), answer(200)], { closes: false }));
    const second = frames(segments([after(seconds, get("/b"))], { opens: false }), { fromPort: 40_001 });
    return analyse([...first, ...second], { limits: { streams: 1, bytes: 1 << 20 } }).counters.evictedStreams;
  };
  expect([evictedAfter(100), evictedAfter(130)]).toEqual([1, 0]);
});

test("a segment that the capture lacks costs only its own message", () => {
  const writes = [get("/a"), answer(200, 5000), get("/b"), answer(404), get("/c"), answer(500), get("/d"), answer(201)];
  const list = segments(writes, { cut: inPieces(1400) });
  expect(briefs(frames(list.toSpliced(5, 1)))).toEqual(["GET /a 200", "GET /b 404", "GET /c 500", "GET /d 201"]);
  expect(briefs(frames(without(list, "GET /b")))).toEqual(["GET /a 200", "GET /c 500", "GET /d 201"]);
  expect(briefs(frames(without(list, "404")))).toEqual(["GET /a 200", "GET /b 0", "GET /c 500", "GET /d 201"]);
});

test("what follows a gap in a body is not kept, since its name may have been in the gap", () => {
  const post = client("POST /a HTTP/1.1\r\nContent-Length: 24\r\n\r\n", "a=b&c=d&", "e&pass=h", "unter2&f");
  const list = without(segments([post, answer(200)], { cut: inPieces(8) }), "pass");
  expect(briefs(frames(list))).toEqual(["POST /a 200 a=b&c=d&"]);
});

test("a snap length leaves what it can", () => {
  const read = (writes, bytes) => analyse(frames(segments(writes)), { snapLength: HEADERS + bytes });
  const { messages, counters } = read([get("/a"), answer(200, 900), get("/b"), answer(404, 900)], 30);
  expect([messages.map(brief), counters.malformedMessages]).toEqual([["GET /a 200", "GET /b 404"], 0]);
  expect(read([client(tlsRecord(clientHello("example.org")))], 60).messages.map(brief)).toEqual(["tls "]);
  for (const [, , writes] of OVER_TCP) {
    for (const bytes of [0, 10, 30, 70]) expect(read(writes, bytes).counters.malformedMessages).toBe(0);
  }
});

test("one direction alone gives what it holds", () => {
  const side = (writes, side) => briefs(frames(segments(writes).filter(({ isClient }) => isClient === side)));
  expect(side([get("/a"), answer(200), get("/b")], true)).toEqual(["GET /a 0", "GET /b 0"]);
  expect(side(FTP, false)).toEqual(["ftp - failed password"]);
  expect(side([client("CONNECT a:443 HTTP/1.1\r\n\r\n"), client(tlsRecord(clientHello("a")))], true)).toEqual([
    "CONNECT a:443 0",
    "tls a",
  ]);
});

test("a capture that begins in the middle of a download finds the next request, and who sent it", () => {
  const list = segments([server("x".repeat(90_000)), get("/a"), answer(200)], { opens: false, cut: inPieces(1400) });
  expect(analyse(frames(list)).messages).toMatchObject([{ uri: "/a", status: 200, ends: { clientPort: 40_000 } }]);
});

test("TLS is found after a preamble that no analyzer knows", () => {
  const socks = [
    client([5, 1, 0]),
    server([5, 0]),
    client([5, 1, 0, 1, 10, 0, 0, 1, 1, 187]),
    server([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]),
  ];
  expect(briefs(frames(segments([...socks, client(tlsRecord(clientHello("a")))])))).toEqual(["tls a"]);
});

test("a request that is sent again after the connection has closed is told once", () => {
  const list = segments([get("/a"), answer(200)]);
  expect(briefs(frames([...list, { ...list[3], time: 5e6 }]))).toEqual(["GET /a 200"]);
});

test("a guesser hides nothing by haste, a stray segment, a false reset, a half close or a false opening", () => {
  const list = segments([...FTP.slice(0, 3), after(5, FTP[3]), after(3, FTP[4])]);
  const stray = (at, changes) =>
    briefs(frames(list.toSpliced(at, 0, { ...list[at - 1], isClient: true, data: raw(), ...changes })));
  expect(stray(5, { data: raw("NOOP\r\n"), sequence: list[4].sequence + 500_000 })).toEqual([FTP_FAILURE]);
  expect(stray(6, { flags: "R" })).toEqual([FTP_FAILURE]);
  expect(stray(7, { flags: "FA" })).toEqual([FTP_FAILURE]);
  expect(briefs(frames(segments([client("USER ann\r\nPASS x\r\n"), FTP[0], FTP[2], FTP[4]])))).toEqual([FTP_FAILURE]);
  expect(briefs(frames(segments([client("GET / HTTP/1.1\r\n"), ...FTP])))).toEqual(["GET / 0", FTP_FAILURE]);
});

test("a password's fingerprint tells a repeated one from a new one", () => {
  const tries = ["one", "one", "two"].flatMap((password) => FTP.slice(1).with(2, client(`PASS ${password}\r\n`)));
  const [first, second, third] = analyse(frames(segments([FTP[0], ...tries]))).messages.map(
    ({ fingerprint }) => fingerprint,
  );
  expect([second === first, third === first]).toEqual([true, false]);
});

const crowd = (count, list) =>
  Array.from({ length: count }, (_, at) => frames(list, { fromPort: 1000 + at, from: "203.0.113.9" })).flat();

test.each([
  { streams: 8, bytes: 1e9 },
  { streams: 1e9, bytes: 16_384 },
])("forged segments cannot push out a real conversation: %o", (limits) => {
  const real = frames(segments(FTP));
  const forged = crowd(100, segments([client("GET /forged")], { opens: false, closes: false }));
  const { messages, counters } = analyse([...real.slice(0, 7), ...forged, ...real.slice(7)], {
    limits,
    needs: ["login"],
  });
  expect(messages.map(brief)).toEqual([FTP_FAILURE]);
  expect(counters.evictedStreams).toBeGreaterThan(90);
});

test("a flood of questions is bounded, and costs no answered look-up", () => {
  const asked = [["example.org", 1]];
  const [question, reply] = frames(datagrams([client(dns(1, asked)), server(dns(1, asked, 3))]));
  const flood = datagrams(
    Array.from({ length: 1100 }, (_, at) => after(0, client(dns(64 * at, Array(64).fill(["a", 1]))))),
  );
  const forged = flood.flatMap((datagram, at) => frames([datagram], { fromPort: 1000 + at, from: "203.0.113.9" }));
  const { messages, counters } = analyse([question, ...forged, reply]);
  expect(messages.filter(({ query }) => query === "example.org").map(brief)).toEqual(["example.org 1 3"]);
  expect(counters.evictedQuestions).toBe(1100 * 64 + 1 - 65_536);
});

test("a flood of QUIC packets is not all decrypted", () => {
  const { messages, counters } = analyse(
    crowd(1200, datagrams([client(quicInitial(cryptoFrame(0, clientHello("a")), 0))])),
  );
  expect([messages.length, counters.unreadQuicPackets]).toEqual([1000, 200]);
});

test("a question that gets no answer is told after ten seconds", () => {
  const { messages } = analyse([...frames(datagrams([client(dns(1, [["example.org", 1]]))])), ...later(30)]);
  expect(messages).toMatchObject([{ result: -1, seen: 10.5 }]);
});

test("mDNS and LLMNR are answered by hosts that were not asked", () => {
  const send = (data, options) => frames(datagrams([client(data)]), options);
  const mdns = { to: "224.0.0.251", fromPort: 5353, toPort: 5353 };
  const records = ["other.local", "printer.local"].map((name) => dnsRecord(1, [192, 0, 2, 7], dnsName(name)));
  const read = briefs([
    ...send(
      dns(0, [
        ["Printer.local", 1],
        ["gone.local", 1],
      ]),
      mdns,
    ),
    ...send(dns(0, [], 0, records), { ...mdns, from: "192.0.2.7" }),
    ...send(dns(9, [["wpad", 1]]), { to: "224.0.0.252" }),
    ...frames(datagrams([server(dns(9, [["wpad", 1]], 0, [dnsRecord(1, [192, 0, 2, 8])]))]), { to: "192.0.2.8" }),
  ]);
  expect(read).toEqual(["printer.local 1 0 192.0.2.7", "wpad 1 0 192.0.2.8", "gone.local 1 -1"]);
});

test("malformed messages are counted, and those after them are read", () => {
  const looping = raw(dns(2, [["a", 1]]).subarray(0, 12), [0xc0, 12, 0, 1, 0, 1]);
  const { messages, counters } = analyse([
    ...frames(datagrams([dns(1, [["a", 1]]), looping, dns(3, [["b", 1]])].map((data) => client(data)))),
    ...frames(segments([get("/a"), answer(200), client("\0\x01\r\n"), get("/b"), answer(404)])),
    ...frames(segments([client(tlsRecord(raw([1, 0, 0, 1, 0])))]), { fromPort: 1234 }),
  ]);
  expect([messages.map(brief), counters.malformedMessages]).toEqual([
    ["GET /a 200", "GET /b 404", "a 1 -1", "b 1 -1"],
    3,
  ]);
});
