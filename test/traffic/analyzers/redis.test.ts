import { expect, test } from "vitest";
import * as write from "./messages.ts";
import { analyse, brief, client, frames, HEADERS, segments, server } from "./wire.ts";

const REFUSAL = "-WRONGPASS invalid username-password pair or user is disabled.\r\n";
const loginsIn = (writes, options?) => analyse(frames(segments(writes)), options).messages.map(brief);
const thrice = (text) => Array(3).fill(`redis ${text} failed password`);

test("passwords that are pipelined behind any other command are seen to fail", () => {
  const writes = [
    client("CONFIG GET dir\nAUTH a\nAUTH b\nAUTH c\n"),
    server(`-NOAUTH Authentication required.\r\n${REFUSAL.repeat(3)}`),
  ];
  expect(loginsIn(writes)).toEqual(thrice("-"));
});

test("passwords in HELLO are read as plain lines too", () => {
  const writes = [client("HELLO 3 AUTH ann a\r\n".repeat(3)), server(REFUSAL.repeat(3))];
  expect(loginsIn(writes)).toEqual(thrice("ann"));
});

test("refusals are read under a short snap length, and so is the success after them", () => {
  const attempt = (password, reply) => [client(write.redis("AUTH", password)), server(reply)];
  const writes = [...["a", "b", "c"].flatMap((password) => attempt(password, REFUSAL)), ...attempt("d", "+OK\r\n")];
  expect(loginsIn(writes, { snapLength: HEADERS + 30 })).toEqual([
    ...thrice("default"),
    "redis default succeeded password",
  ]);
});
