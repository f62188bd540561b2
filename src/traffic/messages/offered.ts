import type { HttpRequest } from "../../input/messages/message.ts";
import { Name } from "./secret-names.ts";

const LOGIN_PATH =
  /(?:^|[^a-z])(?:log[_-]?[io]n|sign[_-]?in|xmlrpc\.php|j_security_check|authenticate|auth|sessions?)(?:_check|\.\w{2,6})?\/?$/i;
const AUTHORIZATION = /^(proxy-)?authorization\s*:/i;

export function pathOf(uri: string): string {
  const end = uri.search(/[?;#]/);
  return end < 0 ? uri : uri.slice(0, end);
}

export function isLoginPath(uri: string): boolean {
  return LOGIN_PATH.test(pathOf(uri));
}

/** A quick guess, made before the request is read field by field. */
export function mayOfferPassword({ method, uri, body }: HttpRequest): boolean {
  return method === "POST" ? /pass|pwd/i.test(body) || isLoginPath(uri) : uri.includes("pass");
}

/** Many APIs take their key as the user's name. */
export function isToken(user: string): boolean {
  return /^[\w+/=-]{20,}$/.test(user) && /\d/.test(user);
}

/** The credentials that a request holds, as they were sent. They last only until its login has been read from them. */
export class Offered {
  user?: string;
  password?: string;
  /** How many fields hold a password. */
  passwords = 0;
  authorization?: string;
  proxyAuthorization?: string;
  /** The name that a server's log gives. */
  loggedUser = "";

  note(name: Name, text: string, start: number, end: number): void {
    if (name === Name.user) this.user ??= text.slice(start, end);
    else if (name === Name.password && end > start && this.passwords++ === 0) this.password = text.slice(start, end);
  }

  /** Takes a secret header, whose name and colon run from `at` to `start`. */
  noteHeader(headers: string, at: number, start: number, value: string): void {
    const match = start - at >= "authorization:".length ? AUTHORIZATION.exec(headers.slice(at, start)) : null;
    if (match?.[1]) this.proxyAuthorization = value;
    else if (match) this.authorization = value;
  }
}
