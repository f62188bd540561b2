import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { LoginFrom, Run } from "../rig/run.ts";
import { page } from "./web-site.ts";

export const APP_SOCKET = "/run/app.sock";
export const REFUSAL = "incorrect";
export const WELCOME = "Welcome";

export interface LoginForm {
  readonly path: string;
  readonly userField: string;
  readonly passwordField: string;
  /**
   * The status that answers a wrong password. A right one gets 302, or 200 where a wrong one gets 401. With 303 both are
   * sent to the account's page, which sends a client that has no session back to the form.
   */
  readonly refusal: 200 | 302 | 303 | 401;
}

export const FORMS = [
  { path: "/login", userField: "username", passwordField: "password" },
  { path: "/wp-login.php", userField: "log", passwordField: "pwd" },
  { path: "/users/sign_in", userField: "email", passwordField: "pass" },
  { path: "/session", userField: "u", passwordField: "p" },
];

/** What stands behind the web server: a login form, and under `/app` some pages, an API and long polls. */
export async function startApp(run: Run, form: LoginForm, account: { user: string; password: string }): Promise<void> {
  const logins: LoginFrom[] = [];
  const filler = "<p>Opening hours, terms and the like.</p>".repeat(run.whole(2, 150));
  const formPage = (failed: boolean): string =>
    page(
      "Sign in",
      `${failed ? `<p>The password is ${REFUSAL}.</p>` : ""}<form method="post" action="${form.path}">
      <input name="${form.userField}"><input type="password" name="${form.passwordField}"><button>Sign in</button></form>${filler}`,
    );
  const accountPage = page("Account", `<h1>${WELCOME}</h1>${"<p>An order.</p>".repeat(run.whole(2, 500))}`);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://app");
    const body = await text(request);
    const send = (status: number, content: string, headers = {}): unknown =>
      response
        .writeHead(status, { "content-type": "text/html", "content-length": content.length, ...headers })
        .end(content);
    const json = (status: number, value: unknown): unknown =>
      send(status, JSON.stringify(value), { "content-type": "application/json" });

    if (pathname === form.path && request.method === "POST") {
      const fields = new URLSearchParams(body);
      const user = fields.get(form.userField) ?? undefined;
      const right = user === account.user && fields.get(form.passwordField) === account.password;
      const address = String(request.headers["x-forwarded-for"]).replace(/.*, /, "");
      logins.push({ time: Date.now() / 1000, address, user, outcome: right ? "right-password" : "wrong-password" });
      const cookie = { "set-cookie": `session=${logins.length}; Path=/; HttpOnly` };
      if (form.refusal === 303) return send(303, "", { location: "/app/account", ...(right && cookie) });
      if (right)
        return form.refusal === 401
          ? send(200, accountPage, cookie)
          : send(302, "", { location: "/app/account", ...cookie });
      return form.refusal === 302
        ? send(302, "", { location: `${form.path}?error=${REFUSAL}` })
        : send(form.refusal, formPage(true));
    }
    if (pathname === form.path) return send(200, formPage(searchParams.has("error")));
    if (pathname === "/app/account" && form.refusal === 303 && !request.headers.cookie)
      return send(302, "", { location: `${form.path}?error=${REFUSAL}` });
    if (pathname === "/app/account") return send(200, accountPage);
    if (pathname === "/app/health") return json(200, { status: "up" });
    if (pathname === "/app/poll") return setTimeout(json, 1000 * Number(searchParams.get("wait")), 200, { events: [] });
    if (pathname === "/app/item" || pathname === "/app/search") return send(200, page("Shop", filler));
    const id = Number(/^\/app\/orders\/(\d+)$/.exec(pathname)?.[1]);
    if (!(id < 1000)) return json(404, { error: "not found" });
    return json(request.method === "POST" ? 201 : 200, { id, lines: Array(id % 40).fill({ item: "lamp", count: 2 }) });
  }

  // A client that hangs up in mid-request is no fault of the lab's.
  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(APP_SOCKET), "listening");
  chmodSync(APP_SOCKET, 0o666);
  run.loginReaders.push(() => logins);
}
