import { describe, expect, test } from "vitest";
import { PROBE, RIGHT_KEY, RIGHT_PASSWORD, SUITES, sshDialogue, WRONG_PASSWORD } from "./ssh-dialogue.ts";
import { analyse, frames, later, segments } from "./wire.ts";

const read = (writes, options) => analyse([...frames(segments(writes)), ...later(60)], options).messages;
const outcomes = (...given) => read(...given).map(({ outcome, method }) => `${outcome} ${method}`);
const [FAILED, BY_PASSWORD, BY_KEY] = ["failed password", "succeeded password", "succeeded key"];
const refused = (key, seconds) => [key, ["refusal"], seconds];
const PARAMIKO = { from: "paramiko_3.4.0" };
const SESSION = [
  ["channel", ["hostKeys", "service"]],
  [40, [[9, 5], 300, [25, 5, 5]]],
];

const CASES = [
  ["a probe alone", [PROBE], []],
  ["a probe and a farewell", [PROBE, [24, []]], [], { from: "libssh_0.10.6" }],
  ["wrong passwords", [PROBE, WRONG_PASSWORD, WRONG_PASSWORD], [FAILED, FAILED]],
  ["a mistyped password", [PROBE, WRONG_PASSWORD, RIGHT_PASSWORD], [FAILED, BY_PASSWORD]],
  ["an agent's keys before the right one", [PROBE, refused("ed25519"), refused("rsa"), ...RIGHT_KEY], [BY_KEY]],
  ["keys that a slow directory refuses before the right one", [PROBE, refused("rsa", 3), ...RIGHT_KEY], [BY_KEY]],
  ["refused keys", [PROBE, refused("ed25519"), refused("rsa"), refused("rsa")], ["failed key"]],
  ["too many keys", [PROBE, ...Array(5).fill(refused("ed25519")), ["ed25519", [45]]], ["failed key"]],
  ["a key and then the right password", [PROBE, refused("ed25519"), RIGHT_PASSWORD], [BY_PASSWORD]],
  ["a slow probe before a key", [["none", ["refusal"], 3], ...RIGHT_KEY], [BY_KEY]],
  [
    "passwords padded to the size of keys",
    [PROBE, refused("rsa", 2), refused("rsa", 2)],
    Array(2).fill("failed unknown"),
  ],
  [
    "OpenSSH's passwords on a server that does not pause",
    [PROBE, refused("password"), refused("password")],
    ["failed unknown"],
  ],
  [
    "other passwords on such a server",
    [PROBE, refused("password"), refused("password")],
    [FAILED, FAILED],
    { from: "Go" },
  ],
  [
    "a probe before each password",
    [PROBE, WRONG_PASSWORD, PROBE, WRONG_PASSWORD],
    [FAILED, FAILED],
    { from: "libssh2_1.10.0" },
  ],
  ["dropbear's short pause", [PROBE, refused("password", 0.26)], [FAILED], { to: "dropbear_2022.83" }],
  ["a banner", [["none", [[400, "refusal"]]], WRONG_PASSWORD, RIGHT_PASSWORD], [FAILED, BY_PASSWORD]],
  [
    "prompts",
    [
      ...[
        ["none", [[400, "refusalWithPrompt"]]],
        ["prompted", ["prompt"]],
        [50, ["refusalWithPrompt"], 2],
      ],
      ...[
        ["prompted", ["prompt"]],
        [50, ["noPrompts"], 1],
        [50, ["success"]],
      ],
    ],
    [FAILED, BY_PASSWORD],
  ],
  [
    "no probe, and the service again before each try",
    [WRONG_PASSWORD, ["service", ["service"]], RIGHT_PASSWORD],
    [FAILED, BY_PASSWORD],
    PARAMIKO,
  ],
  ["no probe, and a banner before the refusal", [["password", [[400, "refusal"]], 2]], [FAILED], PARAMIKO],
  [
    "no probe, and a banner before the success",
    [["password", [[400, "success"]]], ...SESSION],
    [BY_PASSWORD],
    PARAMIKO,
  ],
  [
    "no probe, and a short banner before the success",
    [["password", [[19, "success"]]], ...SESSION],
    [BY_PASSWORD],
    PARAMIKO,
  ],
  [
    "a success that is sent with the host keys",
    [PROBE, RIGHT_KEY[0], ["signed", [["success", "hostKeys"]]], ...SESSION],
    [BY_KEY],
  ],
];

describe.each(SUITES.map((suite) => [suite[0], suite[1], suite]))("under %s and %s", (_cipher, _mac, suite) => {
  test.each(CASES)("%s", (_name, steps, expected, options) => {
    expect(outcomes(sshDialogue(steps, { suite, ...options }))).toEqual(expected);
  });

  test("a snap length that hides the algorithms hides no outcome", () => {
    const writes = sshDialogue([PROBE, refused("rsa"), WRONG_PASSWORD, RIGHT_PASSWORD], { suite });
    expect(outcomes(writes, { snapLength: 96 })).toEqual([FAILED, BY_PASSWORD]);
  });
});

test("a banner check and a key scan are no logins", () => {
  const writes = sshDialogue([]);
  for (const count of [2, 6, 7, 9]) expect(outcomes(writes.slice(0, count))).toEqual([]);
});

test("each wrong password is told as it is refused, and refused keys when the connection ends", () => {
  const messages = read(sshDialogue([PROBE, refused("rsa"), WRONG_PASSWORD, WRONG_PASSWORD]));
  expect(messages.map(({ method, seen }) => [method, Math.floor(seen)])).toEqual([
    ["password", 2],
    ["password", 4],
    ["key", 5],
  ]);
});

test("passwords that were sent at once are counted as the server works through them", () => {
  const writes = sshDialogue([PROBE, WRONG_PASSWORD]);
  expect(outcomes([...writes, writes.at(-1), writes.at(-1)])).toEqual([FAILED, FAILED, FAILED]);
});

test("refusals that compression has shrunk are no success", () => {
  const writes = sshDialogue([PROBE, ["password", [5], 2], [30, [5], 2]], {
    compression: "zlib",
    from: "libssh_0.10.6",
  });
  expect(outcomes(writes)).toEqual([FAILED, FAILED]);
});

test("a packet that is sent to be ignored is no success", () => {
  const writes = sshDialogue([
    ["none", [5, "refusal"]],
    ["password", [5, "refusal"], 2],
    ["password", [5, "success"]],
  ]);
  const filler = writes.at(-2);
  expect(outcomes(writes.toSpliced(8, 0, filler))).toEqual([FAILED, BY_PASSWORD]);
});

test.each([true, false])("one side alone shows a login but not its outcome", (side) => {
  const list = segments(sshDialogue([PROBE, WRONG_PASSWORD])).filter(({ isClient }) => isClient === side);
  expect(analyse(frames(list)).messages).toMatchObject([{ outcome: "not-visible", ends: { clientPort: 40_000 } }]);
});
