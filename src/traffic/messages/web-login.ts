import { type HttpRequest, type Login, type LoginOutcome, NO_FINGERPRINT } from "../../input/messages/message.ts";
import { type Credentials, credentials } from "../analyzers/logins/login-analyzer.ts";
import { ntlmUser } from "../analyzers/logins/ntlm.ts";
import { pageOutcome } from "./login-page.ts";
import { isLoginPath, isToken, type Offered, pathOf } from "./offered.ts";
import { MASK } from "./secrets.ts";

const [UNAUTHORIZED, PROXY_UNAUTHORIZED] = [401, 407];
const CREATED = 201;
const FORM_REFUSALS = [UNAUTHORIZED, 403, 422];
/** No page at that address took the password. */
const ELSEWHERE = [301, 307, 308, 404, 405];
const DIGEST_USER = /username="([^"]*)"/i;
/** One block of AES in base64, or more. */
const CIPHERTEXT = /^[\w+/=%:$.{}\\-]{22,}$/;
const SAYS_FAILURE = /error|fail|invalid/i;

export const localPath = (url: string): string => pathOf(url).replace(/^https?:\/\/[^/]*/, "");
export const isRedirection = (status: number): boolean => status === 302 || status === 303;
export const isRedirectedPost = ({ method, status }: HttpRequest): boolean =>
  isRedirection(status) && method === "POST";

function headerCredentials(value: string): Credentials | undefined {
  const [word, encoded = ""] = value.trim().split(/\s+/, 2);
  const [scheme, decoded] = [word.toLowerCase(), Buffer.from(encoded, "base64")];
  if (scheme === "digest") return credentials(DIGEST_USER.exec(value)?.[1] ?? "");
  if (scheme !== "basic") {
    // Only NTLM's last message is a try. A bearer token is none, and is refused whenever it has expired.
    const user = ntlmUser(decoded, 0, decoded.length);
    return user ? credentials(user) : undefined;
  }
  const [user, ...rest] = decoded.toString("latin1").split(":");
  const password = rest.join(":");
  // A name that stands alone is a token.
  if (password === "") return user === "" ? undefined : credentials("", user);
  return isToken(user) ? credentials("", user + password) : credentials(user, password);
}

function formCredentials(
  { method, uri, body, requestBytes, status }: HttpRequest,
  offered: Offered,
): Credentials | undefined {
  const { user, password, passwords } = offered;
  if (password === undefined) {
    // Where no body can be read, as in a log, the path must tell.
    const isHidden = method === "POST" && requestBytes !== 0 && (body === "" || body === MASK);
    return isHidden && isLoginPath(uri) ? credentials("") : undefined;
  }
  // A form that asks for a password twice sets one, and so does a call that creates an account.
  const isLogin =
    isLoginPath(uri) || (passwords === 1 && status !== CREATED && (user !== undefined || method === "POST"));
  return isLogin
    ? credentials(unescape((user ?? "").replaceAll("+", " ")).replace(/[^\0-\xff]/g, "?"), password)
    : undefined;
}

/** Sites answer a wrong password with a page, a redirection or an error, and a right one with any of those but the last. */
function formOutcome({ status, location, uri, page }: HttpRequest): LoginOutcome {
  if (page !== "") return pageOutcome(page);
  if (FORM_REFUSALS.includes(status)) return "failed";
  if (location === "" || status < 300 || status >= 400) return "not-visible";
  if (SAYS_FAILURE.test(location)) return "failed";
  const isSamePage = localPath(location) === pathOf(uri);
  // The site may only be sending its client on to TLS.
  if (isSamePage && location.startsWith("https:")) return "not-visible";
  return isLoginPath(location) ? "failed" : isSamePage ? "not-visible" : "succeeded";
}

/** The login that a masked request tries, by HTTP authentication or by a form. */
export function loginIn(request: HttpRequest, offered: Offered): Login | undefined {
  const { time, ends, status } = request;
  const { authorization, proxyAuthorization, loggedUser } = offered;
  // Nearly every request offers nothing.
  const offersNothing = (authorization ?? proxyAuthorization ?? offered.password) === undefined && loggedUser === "";
  if (offersNothing && request.method !== "POST") return undefined;
  const isToProxy = proxyAuthorization !== undefined && (authorization === undefined || status === PROXY_UNAUTHORIZED);
  const header = isToProxy ? proxyAuthorization : authorization;
  const logged = loggedUser === "" ? undefined : credentials(isToken(loggedUser) ? "" : loggedUser);
  const byHeader = header === undefined ? logged : headerCredentials(header);
  // Behind a password of the server's, a site can have a form of its own.
  const isRefused =
    header === undefined
      ? status === UNAUTHORIZED || status === PROXY_UNAUTHORIZED
      : status === (isToProxy ? PROXY_UNAUTHORIZED : UNAUTHORIZED);
  // A caller that a token has let in, and whose password no login page takes or refuses, is setting one.
  const setsPassword =
    /^\s*bearer /i.test(header ?? "") && !isLoginPath(request.uri) && formOutcome(request) !== "failed";
  const byForm = setsPassword || (byHeader && isRefused) ? undefined : formCredentials(request, offered);
  const tried = byForm ?? byHeader;
  if (!tried || ELSEWHERE.includes(status)) return undefined;
  const headerOutcome = isRefused ? "failed" : status > 0 && status < 400 ? "succeeded" : "not-visible";
  const outcome = byForm ? formOutcome(request) : headerOutcome;
  // A token that the server accepted, or a password that the form encrypted, may differ each time and be no guess.
  const mayVary = outcome === "succeeded" && (!byForm || CIPHERTEXT.test(offered.password ?? ""));
  return {
    type: "login",
    time,
    ends,
    service: "http",
    outcome,
    ...tried,
    ...(mayVary && { fingerprint: NO_FINGERPRINT }),
  };
}
