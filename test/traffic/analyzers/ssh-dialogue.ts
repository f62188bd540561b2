import { counted32 } from "./messages.ts";
import { after, be32, client, raw, server } from "./wire.ts";

/** The cipher, the MAC, the block, the bytes of the tag, and whether the length stands outside the blocks, and in the clear. */
export const SUITES = [
  ["chacha20-poly1305@openssh.com", "hmac-sha2-512", 8, 16, true, false],
  ["aes256-gcm@openssh.com", "hmac-sha1", 16, 16, true, true],
  ["aes128-ctr", "umac-64-etm@openssh.com", 16, 8, true, true],
  ["aes128-ctr", "hmac-sha2-256", 16, 32, false, false],
  ["aes256-cbc", "hmac-sha1", 16, 20, false, false],
  ["aes256-ctr", "hmac-sha2-512", 16, 64, false, false],
  ["3des-cbc", "hmac-md5-96", 8, 12, false, false],
];

/** The sizes of messages by RFC 4252, for a user with a name of five letters. */
export const SIZES = {
  ...{ service: 17, none: 36, password: 56, prompted: 60, ed25519: 112, rsa: 469, signed: 199, channel: 24 },
  ...{ success: 1, refusal: 24, refusalWithPrompt: 45, prompt: 32, noPrompts: 17, acceptedKey: 71, hostKeys: 600 },
};

function plain(type, ...parts) {
  const content = raw([type], ...parts);
  const padding = 4 + ((8 - ((content.length + 9) % 8)) % 8);
  return counted32([padding], content, Buffer.alloc(padding));
}

/**
 * A key exchange and the acceptance of the service, and then `steps`. Each is a request, the messages of its answer,
 * and the seconds between them. A message is a key of `SIZES` or a size, and an inner list is sent in one write.
 */
export function sshDialogue(
  steps,
  { suite = SUITES[0], from = "OpenSSH_9.2", to = "OpenSSH_9.2", compression = "none" } = {},
) {
  const [cipher, mac, block, tag, lengthIsOutside, lengthIsClear] = suite;
  const sealed = (message) => {
    const padsTo = message === "password" && from.startsWith("OpenSSH") ? 128 : block;
    const outside = lengthIsOutside ? 4 : 0;
    const size = outside + padsTo * Math.ceil(((SIZES[message] ?? message) + 9 - outside) / padsTo);
    return raw(lengthIsClear ? be32(size - 4) : "\xd3\x9a\x41\x07", Buffer.alloc(size - 4 + tag, 0xa5));
  };
  const offer = (others) => {
    const lists = [
      "curve25519-sha256",
      "ssh-ed25519",
      ...[cipher, cipher, mac, mac].map((name) => others + name),
      compression,
      compression,
    ];
    return plain(20, Buffer.alloc(16), ...[...lists, "", ""].map((list) => counted32(list)), Buffer.alloc(5));
  };
  return [
    ...[
      client(`SSH-2.0-${from}\r\n`),
      server(`SSH-2.0-${to}\r\n`),
      client(offer("")),
      server(offer("aes192-ctr,umac-128@openssh.com,")),
    ],
    ...[
      client(plain(30, Buffer.alloc(36))),
      server(plain(31, Buffer.alloc(180)), plain(21), sealed(230)),
      client(plain(21)),
    ],
    ...[["service", ["service"]], ...steps].flatMap(([request, answers, seconds = 0.005]) => [
      client(...[request].flat().map(sealed)),
      ...answers.map((answer, index) => after(index === 0 ? seconds : 0.001, server(...[answer].flat().map(sealed)))),
    ]),
  ];
}

export const PROBE = ["none", ["refusal"]];
export const WRONG_PASSWORD = ["password", ["refusal"], 2];
export const RIGHT_PASSWORD = ["password", ["success", "hostKeys"], 0.05];
export const RIGHT_KEY = [
  ["ed25519", ["acceptedKey"]],
  ["signed", ["success", "hostKeys"]],
];
