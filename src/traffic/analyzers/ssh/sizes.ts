/**
 * The sizes of SSH's login messages, in bytes before encryption. A size worked out from a packet's is within ten
 * bytes of the truth, since padding hides the rest.
 */
export const SIZE = {
  /** The request for the authentication service, and its acceptance. Only success and a session's messages are smaller. */
  service: 17,
  /** No request with a password is this small. */
  probeOnly: 33,
  /** The refusal "publickey,password" fits in this, and none that lists keyboard-interactive beside passwords. */
  shortRefusal: 33,
  /** How much longer than "none" a request to be prompted is. */
  promptRequest: 24,
  /** A "none" request with a long user name. */
  longestProbe: 57,
  /** The answer that a key would do, which repeats the key. */
  leastAcceptedKey: 60,
  /** A refusal that lists every method. Banners and accepted keys are mostly longer. */
  longestRefusal: 90,
  /** The offer of an Ed25519 key, which is the smallest. */
  leastKey: 105,
  /** OpenSSH pads a password's packet to 64 or 128 bytes, and the second can be as large as that offer. */
  paddedByOpenssh: { underChacha: 121, otherwise: 113 },
  leastSignature: 180,
  /** PuTTY pads it to 256. */
  paddedByPutty: 300,
};
