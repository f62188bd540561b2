import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { InputError } from "../core/errors.ts";
import { Refusal } from "./refusal.ts";

/** On any port, since an SSH tunnel may use another than ours. */
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?$/;
const TOKEN = /^[\w.~+/=-]{16,256}$/;

export const SECURITY_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

function parseOrigin(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new InputError(`"${text}" is not an origin; write it like https://weir.example.org, with no path`);
}

/** Decides which requests come from the console's own page, or from someone else who holds the token. */
export class Guard {
  private readonly tokenDigest: Buffer;
  private readonly proxy?: URL;

  constructor(token: string, origin?: string) {
    if (!TOKEN.test(token)) {
      throw new InputError("the token must be 16 to 256 letters, digits or -._~+/=; try openssl rand -hex 24");
    }
    this.tokenDigest = digest(token);
    this.proxy = origin === undefined ? undefined : parseOrigin(origin);
  }

  /** A foreign Host is a name that was pointed at loopback; a foreign Origin is another site's script or form. */
  checkSite(headers: IncomingHttpHeaders): void {
    const [host = "", origin] = [headers.host?.toLowerCase(), headers.origin];
    const local = LOOPBACK_HOST.test(host);
    if (!local && host !== this.proxy?.host) {
      throw new Refusal(403, "the console does not answer to this host name; use localhost, or name it with --origin");
    }
    if (origin !== undefined && origin !== this.proxy?.origin && !(local && origin === `http://${host}`)) {
      throw new Refusal(403, "the console takes no requests from other sites; behind a proxy, name it with --origin");
    }
  }

  /** In a header and never a cookie, which the browser would also send to every other port of this host. */
  checkToken({ authorization = "" }: IncomingHttpHeaders): void {
    const [, token = ""] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
    if (!timingSafeEqual(digest(token), this.tokenDigest)) {
      throw new Refusal(401, "the token is missing or wrong; open the link that weir serve printed");
    }
  }
}
