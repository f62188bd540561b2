import {
  fingerprint,
  type HttpRequest,
  type Login,
  type LoginOutcome,
  NO_FINGERPRINT,
} from "../../input/messages/message.ts";
import { fieldsOf, PASSWORD_NAME } from "./secrets.ts";

const AUTHORIZATION = /^(?:proxy-)?authorization: *(basic|digest) +(.*)/im;
const DIGEST_USER = /username="([^"]*)"/;
const USER_NAME = /user|login|e-?mail|account|^(?:log|name|uid|u)$/i;
/** Where a log shows no body, the path must tell that a POST is a login. */
const LOGIN_PATH =
  /(?:^|[^a-z])(?:log[_-]?[io]n|sign[_-]?in|xmlrpc\.php|j_security_check|authenticate|auth|sessions?)(?:_check|\.\w{2,6})?\/?$/i;
const REFUSALS = [401, 403, 407, 422];
const LONGEST_USER = 100;

interface Credentials {
  readonly user: string;
  readonly password?: string;
}

const pathOf = (uri: string): string => uri.split("?", 1)[0];

function headerCredentials({ headers, user }: HttpRequest): Credentials | undefined {
  const [, scheme, value] = AUTHORIZATION.exec(headers) ?? [];
  if (!scheme) return user === "" ? undefined : { user };
  if (scheme.toLowerCase() === "digest") return { user: DIGEST_USER.exec(value)?.[1] ?? "" };
  const [name, ...password] = Buffer.from(value, "base64").toString("latin1").split(":");
  // A name that stands alone is a token.
  return password.join("") === "" ? { user: "", password: name } : { user: name, password: password.join(":") };
}

function formCredentials({ method, uri, body }: HttpRequest): Credentials | undefined {
  const text = method === "POST" ? body : uri;
  const fields = /p(?:ass|w)/i.test(text) ? fieldsOf(text) : [];
  const password = fields.find(({ name }) => PASSWORD_NAME.test(name));
  const user = fields.find(({ name }) => USER_NAME.test(name) && !PASSWORD_NAME.test(name));
  if (password && (user || method === "POST")) return { user: unescape(user?.value ?? ""), password: password.value };
  const hidden = body === "" || body.includes("<methodCall");
  return method === "POST" && hidden && LOGIN_PATH.test(pathOf(uri)) ? { user: "" } : undefined;
}

/** Sites answer a wrong password with a page, a redirection or an error, and a right one with any of those but the last. */
function formOutcome({ status, location, uri }: HttpRequest): LoginOutcome {
  if (REFUSALS.includes(status)) return "failed";
  if (location === "" || status < 300 || status >= 400) return "not-visible";
  const path = pathOf(location);
  if (location.startsWith("https:") && path.endsWith(pathOf(uri))) return "not-visible";
  return LOGIN_PATH.test(path) || /error|fail|invalid/i.test(location) ? "failed" : "succeeded";
}

/** The login that a request tries, by HTTP authentication or by a form. Call it before the request is masked. */
export function loginIn(request: HttpRequest): Login | undefined {
  const { time, ends, status } = request;
  // No such page took the password.
  if (status === 404 || status === 405 || status === 301) return undefined;
  const header = headerCredentials(request);
  const credentials = header ?? formCredentials(request);
  if (!credentials) return undefined;
  const refused = status === 401 || status === 407;
  const headerOutcome = refused ? "failed" : status > 0 && status < 400 ? "succeeded" : "not-visible";
  return {
    type: "login",
    time,
    ends,
    service: "http",
    user: credentials.user.slice(0, LONGEST_USER),
    outcome: header ? headerOutcome : formOutcome(request),
    method: "password",
    fingerprint: credentials.password === undefined ? NO_FINGERPRINT : fingerprint(credentials.password),
  };
}
