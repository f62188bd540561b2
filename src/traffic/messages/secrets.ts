import type { HttpRequest } from "../../input/messages/message.ts";

export const MASK = "***";

const PASSWORD_WORDS = "pass(?:w(?:or)?d|phrase|code)|passwort|pwd|senha|contrasena";
const OTHER_WORDS =
  "secret|token|api[_-]?key|access[_-]?key|private[_-]?key|sess(?:ion)?[_-]?(?:id|key)|credential|cookie|signature|authori[sz]ation|csrf|xsrf|saml(?:response|assertion)|jwt";
/** These are secrets only as a whole name, or as its last word. */
const SHORT_PASSWORDS = "pass|pw|psw|pin|otp";
const SHORT_OTHERS = "auth|key|sid|sig|session|code|ticket";
const END = String.raw`\d?(?:\]|%5d)?$`;

export const PASSWORD_NAME = new RegExp(`${PASSWORD_WORDS}|(?:^|[^a-z]|%5b)(?:${SHORT_PASSWORDS})${END}`, "i");
const SECRET_NAME = new RegExp(`${PASSWORD_NAME.source}|${OTHER_WORDS}|^(?:${SHORT_OTHERS})$|[_.-]auth$`, "i");
/** Whether a text can hold a secret at all. Most hold none. */
const ANY_SECRET = new RegExp(
  `${PASSWORD_WORDS}|${OTHER_WORDS}|(?:${SHORT_PASSWORDS}|${SHORT_OTHERS})[^a-z]|eyJ|@`,
  "i",
);

/** Each captures what leads up to a value, the value's name within that, and the value. Bounded, so that each is linear. */
const FIELDS = {
  form: /((?:^|[?&;#\s])([\w.%[\]$:-]{1,80})=)([^&]*)/g,
  json: /("([^"]{1,80})"\s{0,8}:\s{0,8}"?)((?<=")(?:[^"\\]|\\.)*|[\d.]+)/g,
  multipart: /(name="([^"]{1,80})"\r?\n(?:[^\r\n]{1,200}\r?\n){0,3}\r?\n)([^\r\n]*)/g,
  xml: /(<([\w:.-]{1,80})(?: [^<>]{0,200})?>)([^<]+)/g,
  header: /^(([^:\n]{1,80}): ?)(.*)/gm,
};
/** Secrets that no name announces: a URL's password, a JSON Web Token, and the arguments of an XML-RPC call. */
const UNNAMED = /(\/\/[^/:@\s]{0,80}:)([^/@\s]{1,200})(?=@)|(\b)(eyJ[\w-]{8,}\.[\w.-]+)/g;
const RPC_ARGUMENT = /(<(?:string|value)>)([^<]*[^<\s][^<]*)/g;

export interface Field {
  readonly name: string;
  readonly value: string;
}

function fieldPatterns(body: string): RegExp[] {
  if (body.startsWith("--")) return [FIELDS.multipart, FIELDS.json];
  const first = body.trimStart()[0];
  return first === "{" || first === "[" ? [FIELDS.json] : first === "<" ? [FIELDS.xml] : [FIELDS.form];
}

/** The named values of a query or a body. */
export function fieldsOf(text: string): Field[] {
  return fieldPatterns(text).flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, , name, value]) => ({ name, value })),
  );
}

function conceal(value: string, concealed: string[]): string {
  if (value === "" || value === MASK) return value;
  concealed.push(value);
  return MASK;
}

function mask(text: string, patterns: readonly RegExp[], concealed: string[], depth = 0): string {
  if (!ANY_SECRET.test(text)) return text;
  const hide = (lead: string, value: string): string => lead + conceal(value, concealed);
  const maskField = (_: string, lead: string, name: string, value: string): string =>
    SECRET_NAME.test(name) ? hide(lead, value) : lead + (depth < 2 ? maskWithin(value, concealed, depth + 1) : value);
  return patterns
    .reduce((masked, pattern) => masked.replace(pattern, maskField), text)
    .replace(UNNAMED, (_, url, password, start, token) => hide(url ?? start, password ?? token));
}

/** A value may hold a URL, a form or JSON of its own, plain or percent-encoded. */
function maskWithin(value: string, concealed: string[], depth: number): string {
  const decoded = unescape(value);
  const masked = mask(decoded, [FIELDS.json, FIELDS.form], concealed, depth);
  return masked === decoded ? value : decoded === value ? masked : escape(masked);
}

/** Replaces passwords, cookies and tokens with `MASK`, and moves them to `concealed`. */
export function maskRequest(request: HttpRequest): void {
  const concealed: string[] = [];
  const { body } = request;
  request.uri = mask(request.uri, [FIELDS.form], concealed);
  request.referrer = mask(request.referrer, [FIELDS.form], concealed);
  request.location = mask(request.location, [FIELDS.form], []);
  request.headers = mask(request.headers, [FIELDS.header], concealed);
  if (body.includes("<methodCall")) {
    request.body = body.replace(RPC_ARGUMENT, (_, tag, value) => tag + conceal(value, concealed));
  } else if (body !== "") request.body = mask(body, fieldPatterns(body), concealed);
  request.concealed = concealed;
}
