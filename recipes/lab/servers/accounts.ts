import { readFileSync } from "node:fs";
import type { Dice } from "../../../generator/dice.ts";
import { CAPTURE } from "../rig/capture.ts";
import type { LoginFrom, Run } from "../rig/run.ts";
import { matches } from "../rig/sandbox.ts";

const WORDS = "amber brook cedar delta ember fjord granite harbour iris juniper kite lantern meadow nickel".split(" ");
const USERS = ["deploy", "app", "reports", "webmaster", "build", "billing", "office", "sales"];

/** Of varied length, since a password's length shows in the size of some packets. */
export function newPassword(dice: Dice): string {
  const words = Array.from({ length: dice.whole(1, 3) }, () => dice.pick(WORDS));
  return `${words.join("")}${dice.random.below(100_000)}`;
}

export function newAccount(dice: Dice): { user: string; password: string } {
  return { user: dice.pick(USERS), password: newPassword(dice) };
}

/** Reads logins with a pattern that has the groups `time` and `address`, and may have `user`, `wrong` and `key`. */
export function loginsInLog(path: string, pattern: RegExp, toDate = (time: string) => time): LoginFrom[] {
  return matches(path, pattern).map(({ time, address, user, wrong, key }) => ({
    time: Date.parse(toDate(time)) / 1000,
    address,
    user,
    outcome: wrong ? "wrong-password" : key ? "right-key" : "right-password",
  }));
}

/**
 * Reads logins from the first bytes that a server sent on each connection, for servers that do not log them.
 * `judge` gives each verdict that it finds there, with its place.
 */
export async function loginsInCapture(
  run: Run,
  port: number,
  judge: (replies: string) => { index: number; right: boolean }[],
): Promise<LoginFrom[]> {
  const fields = ["tcp.stream", "tcp.seq", "frame.time_epoch", run.network.ipv6 ? "ipv6.dst" : "ip.dst", "tcp.payload"];
  await run.server.sh(`tshark -r ${CAPTURE} -n -o tcp.desegment_tcp_streams:false -T fields \\
    -Y 'tcp.srcport == ${port} && tcp.len > 0 && tcp.seq < 200000 && !icmp && !icmpv6' -e ${fields.join(" -e ")} > /run/replies`);
  const connections = new Map<
    string,
    { address: string; replies: string; segments: { end: number; time: number }[] }
  >();
  for (const line of readFileSync("/run/replies", "utf8").match(/.+/g) ?? []) {
    const [stream, sequence, time, address, payload] = line.split("\t");
    const connection = connections.get(stream) ?? { address, replies: "", segments: [] };
    connections.set(stream, connection);
    // A retransmission repeats what is already there.
    connection.replies += Buffer.from(payload, "hex").toString(
      "latin1",
      connection.replies.length + 1 - Number(sequence),
    );
    connection.segments.push({ end: connection.replies.length, time: Number(time) });
  }
  return [...connections.values()].flatMap(({ address, replies, segments }) =>
    judge(replies).map(({ index, right }) => ({
      address,
      time: segments.find(({ end }) => end > index)?.time ?? Number.NaN,
      outcome: right ? "right-password" : "wrong-password",
    })),
  );
}
