import type { HttpRequest } from "../../input/messages/message.ts";
import { Remembered } from "../../input/messages/remembered.ts";
import { referrerOf, siteOf } from "../../traffic/messages/referrers.ts";
import { Name, nameAt } from "../../traffic/messages/secret-names.ts";
import { decode, decodePercents, unwrap } from "./decode.ts";
import { HarmlessTexts } from "./harmless-texts.ts";

export enum Place {
  path,
  query,
  body,
  header,
  /** The address of the page that the client came from, where that is a page of the same site. */
  referrer,
  /** A cookie, a password or a token. */
  secret,
}

/** One piece of a request, decoded, as an application would take it. */
export interface Value {
  readonly text: string;
  readonly place: Place;
  /** Of the outermost parameter, field or header that holds it. */
  readonly name: string;
}

const MOST_NESTING = 4;
const LONGEST_VALUE = 4096;
/** Nothing can be injected with these characters alone. */
const INERT = /^[\w.,-]*$/;
const JSON_START = /^\s*(?:\{\s*"|\[\s*[[{"])/;
/** A body is cut short, so its last string may have no end. */
const JSON_STRING = /"((?:[^"\\]|\\.)*)(?:"(\s{0,8}:)?|\\?$)/gs;
const JSON_ESCAPE = /\\(["\\/nrt])/g;
const JSON_ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };
/** What JSON has between its strings. */
const JSON_REST = /^(?:[\s\d,:.+eE[\]{}*-]|true|false|null)*[a-z]{0,4}$/;
const URL_WITH_QUERY = /^((?:https?:)?\/[^\s?#<>"'`]*)[?#](\S*)$/i;
const FORM = /^[\w.%[\]$+-]{1,100}=/;
const NESTED_FORM = /^(?:[\w.%[\]-]{1,60}=[^&\s]*&)+[\w.%[\]-]{1,60}=[^&\s]*$/;
const ESCAPED = /%(?:u[\da-f]{2})?[\da-f]{2}/i;
const COOKIES = /^[\w.%-]{1,100}=/;
const PART = /^\r?\n(.{0,1000}?)\r?\n\r?\n(.*)/s;

/** The parts of a request that are remembered if they hold nothing. */
enum Part {
  path,
  query,
  field,
  line,
  secret,
}

function isBinary(text: string): boolean {
  return (text.slice(0, 200).match(/[^\t-\r -\xff]/g)?.length ?? 0) > 4;
}

/** Takes requests apart. `onValue` says whether a value was of any interest; a part that held none is not read again. */
export class ValueReader {
  private place = Place.path;
  private name = "";
  private found = false;
  private hash = 0;
  private readonly harmless = new HarmlessTexts();
  /** Hosts and agents recur most and are no secrets, so they are kept whole, which spares hashing them. */
  private readonly harmlessFields = new Remembered<true>();

  constructor(private readonly onValue: (value: Value) => boolean) {}

  read(request: HttpRequest): void {
    this.readTarget(request.uri, Place.path, Place.query);
    this.readBody(request.body, Place.body);
    this.readReferrer(request);
    this.readField("Host", request.host);
    this.readField("User-Agent", request.agent);
    this.readField("X-Forwarded-For", request.forwardedFor);
    this.readLines(request.headers);
    for (const secret of request.concealed) this.readSecret(secret);
    this.readSecret(request.user);
  }

  private begin(place: Place, name = ""): void {
    this.place = place;
    this.name = name;
  }

  /** Whether a part must be read. If so, call `endPart` afterwards. */
  private beginPart(part: Part, text: string, from = 0, to = text.length): boolean {
    if (from >= to) return false;
    this.hash = this.harmless.hash(text, part, from, to);
    this.found = false;
    return !this.harmless.has(this.hash);
  }

  private endPart(): void {
    if (!this.found) this.harmless.add(this.hash);
  }

  private readTarget(target: string, ofPath: Place, ofQuery: Place): void {
    const mark = target.indexOf("?");
    const pathEnd = mark < 0 ? target.length : mark;
    if (this.beginPart(Part.path, target, 0, pathEnd)) {
      this.begin(ofPath);
      this.emit(decode(target.slice(0, pathEnd)));
      this.endPart();
    }
    if (this.beginPart(Part.query, target, pathEnd + 1)) {
      this.begin(ofQuery);
      this.readForm(target.slice(pathEnd + 1), 0);
      this.endPart();
    }
  }

  /** Another site's address holds what was typed there, such as a search for "union select". */
  private readReferrer({ referrer, host }: HttpRequest): void {
    if (referrer === "") return;
    const { isPlainUrl, site } = referrerOf(referrer);
    if (!isPlainUrl) this.readField("Referer", referrer);
    else if (site === siteOf(host)) this.readTarget(referrer, Place.referrer, Place.referrer);
  }

  private readField(name: string, text: string): void {
    if (text === "" || this.harmlessFields.get(text)) return;
    if (this.beginPart(Part.field, text)) this.readHeader(name, text);
    else this.harmlessFields.set(text, true);
  }

  private readLines(headers: string): void {
    for (let at = 0, end = 0; at < headers.length; at = end + 1) {
      end = headers.indexOf("\n", at);
      if (end < 0) end = headers.length;
      if (!this.beginPart(Part.line, headers, at, end)) continue;
      const line = headers.slice(at, end);
      const colon = line.indexOf(":");
      this.readHeader(line.slice(0, Math.max(0, colon)), line.slice(colon + 1).trim());
    }
  }

  private readHeader(name: string, text: string): void {
    this.begin(Place.header, name);
    this.readValue(text, 1);
    this.endPart();
  }

  private readSecret(secret: string): void {
    if (!this.beginPart(Part.secret, secret)) return;
    this.begin(Place.secret);
    if (!COOKIES.test(secret) || secret.includes("&")) this.readBody(secret, Place.secret);
    // An injection may hold a semicolon too, but seldom one before a name and an equals sign.
    else for (const cookie of secret.split(/; ?(?=[\w.%-]{1,100}=)/)) this.readForm(cookie, 1);
    this.endPart();
  }

  private readBody(body: string, place: Place): void {
    if (body === "") return;
    this.begin(place);
    const boundary = /^--[\w'()+,./:=?-]{1,80}(?=\r?\n)/.exec(body)?.[0];
    if (boundary) for (const part of body.split(boundary)) this.readPart(part);
    else if (FORM.test(body) && !isBinary(body)) this.readForm(body, 0);
    else this.readValue(body, 0);
  }

  private readPart(part: string): void {
    const [, head = "", content = ""] = PART.exec(part) ?? [];
    this.name = /\bname="([^"]*)/.exec(head)?.[1] ?? "";
    for (const [, quoted] of head.matchAll(/name="([^\r\n]*?)"(?:;|\r?$)/gm)) this.readValue(quoted, 1);
    this.readValue(content.trimEnd(), 1);
  }

  private readForm(form: string, depth: number): void {
    for (const field of form.split("&")) {
      const equals = field.indexOf("=");
      const name = field.slice(0, Math.max(0, equals));
      // An equals sign within an injection does not end a name.
      const isNamed = /^[\w.-]*$/.test(name);
      if (depth === 0) this.name = isNamed ? name : "";
      const value = isNamed ? field.slice(equals + 1) : field;
      const spaced = value.includes("+") ? (unwrap(decodePercents(value)) ?? value.replaceAll("+", " ")) : value;
      this.readNamed(name, decodePercents(spaced), depth + 1);
    }
  }

  /** Masking cannot see a secret's name within Base64. */
  private readNamed(name: string, text: string, depth: number): void {
    const { place } = this;
    if (depth > 1 && nameAt(name, 0, name.length) >= Name.secret) this.place = Place.secret;
    this.readValue(text, depth);
    this.place = place;
  }

  private readValue(text: string, depth: number): void {
    const unwrapped = depth > MOST_NESTING ? undefined : unwrap(text);
    if (unwrapped) this.readValue(unwrapped, depth + 1);
    else if (depth > MOST_NESTING) this.emit(decode(text));
    else if (JSON_START.test(text) && JSON_REST.test(text.replace(JSON_STRING, ""))) this.readJson(text, depth);
    else if (!INERT.test(text)) this.readText(text, depth);
  }

  private readText(text: string, depth: number): void {
    const [, path, query] = URL_WITH_QUERY.exec(text) ?? [];
    if (path !== undefined) this.emit(decode(path));
    if (path !== undefined || NESTED_FORM.test(text)) this.readForm(query ?? text, depth + 1);
    else if (ESCAPED.test(text)) this.readValue(decodePercents(text), depth + 1);
    else this.emit(decode(text));
  }

  private readJson(json: string, depth: number): void {
    let name = "";
    for (const [, written, colon] of json.matchAll(JSON_STRING)) {
      if (colon) name = written;
      if (colon && depth === 0) this.name = written;
      const text = written.replace(JSON_ESCAPE, (_, mark) => JSON_ESCAPES[mark] ?? mark);
      // An operator's name may itself be the attack.
      if (colon && /^[$_]/.test(text)) this.emit(`"${text}":`);
      else this.readNamed(colon ? "" : name, text, depth + 1);
    }
  }

  private emit(text: string): void {
    if (text.length < 3 || INERT.test(text)) return;
    for (let at = 0; at < text.length; at += LONGEST_VALUE) {
      const value = { text: text.slice(at, at + LONGEST_VALUE), place: this.place, name: this.name };
      this.found = this.onValue(value) || this.found;
    }
  }
}
