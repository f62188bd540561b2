import { ok } from "node:assert";
import { pcap } from "../../input/frames.ts";
import { OVER_TCP, OVER_UDP } from "../../traffic/analyzers/dialogues.ts";
import { analyseCapture, datagrams, frames, HEADERS, segments } from "../../traffic/analyzers/wire.ts";
import { binary, inPlace, oneOf, text } from "../mutations.ts";

const WORDS = [
  "password=",
  '"token":"',
  "%25",
  "%3D",
  "\\",
  "//a:",
  "<a ",
  "<![CDATA[",
  "eyJ",
  '--b\r\nname="a"\r\n',
  "wrong ",
  "<script>",
];
const change = oneOf(
  binary,
  inPlace,
  text([...WORDS, "AUTH PLAIN ", "{9}\r\n", "*9\r\n", "$9\r\n", "Content-Length: 9\r\n"]),
);
const MOST_SEGMENTS = 2000;
const request = (type, body) =>
  `POST /login?a=b HTTP/1.1\r\nContent-Type: ${type}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
const BODIES = [
  request("application/json", '{"user":"a","password":"b","auth":{"c":["d"]},"e":"f?token=g%3Dh"}'),
  request("multipart/form-data", '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\nc\r\n--b--'),
  request("text/xml", '<a><password b="c"><![CDATA[d]]></password></a>'),
].map((sent) => ["", "http", [{ isClient: true, data: Buffer.from(sent), wait: 0 }]]);

const DIALOGUES = [
  ...[...OVER_TCP, ...BODIES].map(([, service, writes]) => ({ service, writes, isTcp: true })),
  ...OVER_UDP.map(([, service, writes]) => ({ service, writes, isTcp: false })),
];

function randomCut(random) {
  return ({ data }) => {
    const size = Math.max(random.pick([1, 7, 100, 1400, 1400]), Math.ceil(data.length / MOST_SEGMENTS));
    return Array.from({ length: Math.ceil(data.length / size) }, (_, at) => [
      at * size,
      Math.min(data.length, (at + 1) * size),
    ]);
  };
}

/** Changes what is said and keeps the packets sound, and then loses, repeats, swaps or cuts short a few of those. */
function damaged({ writes, isTcp }, random) {
  const donors = random.pick(DIALOGUES).writes.map(({ data }) => data);
  const changed = writes.map((write) => {
    const data = random.below(Math.min(4, writes.length)) ? write.data : change(write.data, random, donors);
    return {
      ...write,
      data: isTcp ? data : data.subarray(0, 60_000),
      wait: random.below(20) ? write.wait : random.below(70),
    };
  });
  const list = isTcp ? segments(changed, { cut: randomCut(random), opens: random.below(4) > 0 }) : datagrams(changed);
  for (let faults = random.below(3); faults > 0; faults--) {
    const taken = list.splice(random.below(list.length), random.below(2));
    if (random.below(2)) list.splice(random.below(list.length), 0, ...taken, ...list.slice(0, random.below(5)));
  }
  return pcap(frames(list), { snapLength: random.below(5) ? undefined : HEADERS + random.below(200) });
}

function read(_path, bytes) {
  for (const message of analyseCapture(bytes).messages) {
    const { time, query = "", serverName = "", user = "", body = "" } = message;
    ok(Number.isSafeInteger(time), "a message's time is not whole");
    ok(
      Math.max(query.length, serverName.length, user.length) <= 255 && body.length < 3 * 4096,
      "a message is not bounded",
    );
  }
}

function target(...services) {
  const own = DIALOGUES.filter(({ service }) => services.includes(service));
  return {
    seeds: () => own.map(({ writes, isTcp }) => pcap(frames((isTcp ? segments : datagrams)(writes)))),
    mutate: (seed, random, seeds) => damaged(own[seeds.indexOf(seed)], random),
    read,
  };
}

export const ANALYZER_TARGETS = {
  "dns-messages": target("dns"),
  "tls-hellos": target("tls", "quic"),
  "http-requests": target("http"),
  "ssh-logins": target("ssh"),
  "text-logins": target("ftp", "smtp", "pop3", "imap", "redis"),
  "binary-logins": target("postgresql", "mysql", "mqtt", "kerberos", "ldap", "smb"),
};
