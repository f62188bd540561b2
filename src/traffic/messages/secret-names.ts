import { SECRET_SEED } from "../../core/random.ts";

/** What the name of a field, a header or a part of a path says of the value after it. */
export enum Name {
  plain = 1,
  /** A standard header that holds no URL and no credentials. */
  harmless,
  user,
  /** "p", which is a password beside a user's name and a page's number elsewhere. */
  initial,
  /** A part of a path after which a one-time token may stand. */
  beforeToken,
  secret,
  password,
}

const PASSWORD =
  /pass_?(?:w(?:or)?[dt]|phrase|code)|pwd|pswd|kennwort|senha|contrasen|mot_?de_?passe|(?:^|[^a-z]|user|new|old|admin|login|db|my)(?:pass|pw|psw|mdp|clave)(?:\d|[_-]?(?:confirm|again|new|old|hash))?]?$/;
const SECRET =
  /secret|token|(?:api|app|access|private|auth|license|subscription)[_-]?key|sess(?:ion)?[_-]?(?:id|key)|credential|cookie|signature|authori[sz]ation|authentication|csrf|xsrf|saml(?:response|assertion)|jwt|(?:^|[^a-z])(?:auth|key|sid|sig|session|ticket|pin|t?otp|bearer|assertion|hmac)]?$|^(?:auth_?)?code(?:_verifier)?$/;
const USER = /user(?!.?agent)|login|e-?mail|account|^(?:log|name|uid|usr|u)$/;
const BEFORE_TOKEN = /reset|recover|confirm|verif|activat|invit|magic|unsubscribe|hook/;
const HARMLESS =
  /^(?:accept|content-(?:type|length)|connection|cache-control|if-|pragma|range|origin|upgrade|sec-(?:fetch|ch))/;
const LONGEST_NAME = 80;

function classify(written: string): Name {
  const name = unescape(written)
    .replace(/([a-z])([A-Z][a-z]+)$/, "$1_$2")
    .toLowerCase();
  if (PASSWORD.test(name)) return Name.password;
  if (SECRET.test(name) || SECRET.test(written.toLowerCase())) return Name.secret;
  if (name === "p") return Name.initial;
  if (USER.test(name)) return Name.user;
  return BEFORE_TOKEN.test(name) ? Name.beforeToken : HARMLESS.test(name) ? Name.harmless : Name.plain;
}

const CACHE_BITS = 13;
const hashes = new Int32Array(1 << CACHE_BITS);
const names = new Uint8Array(1 << CACHE_BITS);

/** The same few names recur, so each is classified once. The cache holds only hashes. */
export function nameAt(text: string, from: number, end: number): Name {
  const start = Math.max(from, end - LONGEST_NAME);
  let hash = SECRET_SEED;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at) ^ (hash >>> 15), 0x9e3779b1);
  const entry = hash >>> (32 - CACHE_BITS);
  if (hashes[entry] !== hash || names[entry] === 0) {
    hashes[entry] = hash;
    names[entry] = classify(text.slice(start, end));
  }
  return names[entry];
}
