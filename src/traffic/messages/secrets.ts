import type { HttpRequest } from "../../input/messages/message.ts";
import { Remembered } from "../../input/messages/remembered.ts";
import { Fields } from "./fields.ts";
import { isLoginPath, isToken, Offered } from "./offered.ts";
import { Name, nameAt } from "./secret-names.ts";

export const MASK = "***";
const NONE: readonly string[] = [];

/** Secrets that no name announces: a URL's password, a JSON Web Token, and a Telegram bot's key. */
const UNNAMED =
  /((?:\/|%2[fF]){2}[^/:@\s]{0,80}?(?::|%3[aA]))[^/\s?]{1,200}(?=@|%40)|(?:(?<![\w-])|(?<=%..))()eyJ[\w-]{8,}\.[\w.-]+|(\/bot\d{1,20}:)[\w-]{20,}/g;
/** Each captures what leads up to a value, the value's name within that, and the value. */
const MULTIPART =
  /(\bname="?([^";\r\n]{1,80})(?:[";][^\r\n]{0,300})?\r?\n(?:[^\r\n]{1,200}\r?\n){0,3}\r?\n)((?:(?!\r?\n--).)*)/gs;
const ELEMENT = /(<([\w:.-]{1,80})(?:\s[^<>]{0,300})?>)(\s*<!\[CDATA\[(?:(?!\]\]>).)*|[^<]+)/gs;
/** Calls whose arguments have no names, a password's name as a value of its own, and compressed data. */
const MAY_HIDE_SECRET =
  /<methodCall|"method"\s{0,8}:\s{0,8}"[^"]{0,80}(?:login|auth)|(?:passw(?:or)?d|pwd)[^ -!#-;=-~]|^[^ -~]\x8b|^x[\x9c\xda]/i;
/** Most paths and header values have no separator, and no part as long as a token. */
const MAY_HOLD_SECRET = /[=:%]|eyJ|\/[\w.~+-]{20}/;
const FORM = /^[\w.%[\]$+-]+=/;

/** Targets and referrers in which no field has a telling name, and nothing else is secret. */
const plainUrls = new Remembered<true>();

/** Masks one request, and notes on the way the credentials that it offers. */
class Masking {
  concealed?: string[];
  readonly offered = new Offered();
  private fieldsFound = 0;

  conceal(value: string): string {
    if (value === "" || value === MASK) return value;
    this.concealed ??= [];
    this.concealed.push(value);
    return MASK;
  }

  /** With `every`, all of a form but its user's name is masked. */
  inText(text: string, offered?: Offered, isJson = false, every = false): string {
    if (!MAY_HOLD_SECRET.test(text)) return text;
    const fields = new Fields(text, isJson);
    let masked = "";
    let copied = 0;
    let hasUser = every;
    while (fields.next(every)) {
      const { start, end } = fields;
      this.fieldsFound++;
      const name = fields.name === Name.initial && hasUser ? Name.password : fields.name;
      hasUser ||= name === Name.user;
      const isSecret = name >= Name.secret || (every && name !== Name.user);
      const isNested = isJson && (text[start] === "{" || text[start] === "[") && text[start - 1] !== '"';
      if (!isNested || name === Name.password) offered?.note(name, text, start, end);
      // A user and a password may lie within an object that is masked whole.
      if (isSecret && end > copied) {
        masked += text.slice(copied, start) + this.conceal(text.slice(Math.max(start, copied), end));
        copied = end;
      }
      if (isSecret && !isNested) fields.at = end;
    }
    return this.unnamed(copied === 0 ? text : masked + text.slice(copied));
  }

  inUrl(url: string, offered?: Offered): string {
    if (url === "" || plainUrls.get(url)) return url;
    const { fieldsFound } = this;
    const masked = this.inText(url, offered);
    if (this.fieldsFound === fieldsFound && masked === url) plainUrls.set(url, true);
    return masked;
  }

  inHeaders(headers: string): string {
    let masked = "";
    let copied = 0;
    let name = Name.plain;
    for (let at = 0, end = 0; at < headers.length; at = end + 1) {
      end = headers.indexOf("\n", at);
      if (end < 0) end = headers.length;
      let start = at;
      // A line that begins with a blank continues the one before.
      if (headers.charCodeAt(at) > 32) {
        const colon = headers.indexOf(":", at);
        const isNamed = colon >= 0 && colon < end;
        name = isNamed ? nameAt(headers, at, colon) : Name.plain;
        if (isNamed) start = headers.charCodeAt(colon + 1) === 32 ? colon + 2 : colon + 1;
      }
      if (name === Name.harmless) continue;
      const value = headers.slice(start, end);
      if (name === Name.secret) this.offered.noteHeader(headers, at, start, value);
      const shown = name >= Name.secret ? this.conceal(value) : this.inText(value);
      if (shown === value) continue;
      masked += headers.slice(copied, start) + shown;
      copied = end;
    }
    return copied === 0 ? headers : masked + headers.slice(copied);
  }

  inBody(body: string, isLogin: boolean): string {
    const { offered } = this;
    if (FORM.test(body)) return this.inText(body, offered, false, isLogin);
    const first = body.trimStart()[0];
    const parts = first === "-" ? MULTIPART : first === "<" ? ELEMENT : undefined;
    const inPart = (_: string, lead: string, written: string, value: string): string => {
      const name = nameAt(written, 0, written.length);
      offered.note(name, value, 0, value.length);
      return lead + (name >= Name.secret ? this.conceal(value) : value);
    };
    const masked = parts
      ? this.inText(body.replace(parts, inPart))
      : this.inText(body, offered, first === "{" || first === "[");
    return offered.passwords === 0 && (isLogin || MAY_HIDE_SECRET.test(body)) ? this.conceal(body) : masked;
  }

  private unnamed(text: string): string {
    const mayHold =
      text.length > 8 &&
      (text.includes("@") || text.includes("eyJ") || text.includes("%40") || text.startsWith("/bot"));
    if (!mayHold) return text;
    return text.replace(UNNAMED, (whole, url, token, bot) => {
      const lead: string = url ?? token ?? bot;
      return lead + this.conceal(whole.slice(lead.length));
    });
  }
}

/** For text that has been decoded since its request was masked, and so may show secrets that were not to be seen then. */
export const maskText = (text: string): string => new Masking().inText(text);

/** Replaces passwords, cookies and tokens with `MASK`, and moves them to `concealed`. Returns the credentials among them. */
export function maskRequest(request: HttpRequest): Offered {
  const masking = new Masking();
  const { offered } = masking;
  const { body, uri } = request;
  if (body !== "") request.body = masking.inBody(body, request.method === "POST" && isLoginPath(uri));
  request.uri = masking.inUrl(uri, offered.passwords === 0 ? offered : undefined);
  request.referrer = masking.inUrl(request.referrer);
  request.headers = masking.inHeaders(request.headers);
  offered.loggedUser = request.user;
  if (request.user !== "" && isToken(request.user)) request.user = masking.conceal(request.user);
  request.concealed = masking.concealed ?? NONE;
  // The server wrote this one, so no attack hides in it.
  if (request.location !== "") request.location = maskText(request.location);
  return offered;
}
