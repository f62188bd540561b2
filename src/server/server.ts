import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { type FastifyError, type FastifyInstance, fastify } from "fastify";
import { explainSystemError, InputError, isInputError } from "../core/errors.ts";
import { packageFile } from "../core/package-file.ts";
import { printable } from "../core/printable.ts";
import { DEFAULT_STORE } from "../respond/settings.ts";
import { checkSettings } from "../run/settings.ts";
import { LIMITS } from "./api.ts";
import { Guard, SECURITY_HEADERS } from "./guard.ts";
import { CONSOLE_DEFAULTS, type ConsoleOptions, type RunningConsole, verdictSettingsOf } from "./options.ts";
import { addCaptureRoute, addUrlRoute } from "./routes.ts";
import { StoreLink } from "./store-link.ts";
import { addStoreRoutes } from "./store-routes.ts";

const HOST = "127.0.0.1";
const PAGE_FILES = [
  ["/", "index.html", "text/html; charset=utf-8"],
  ["/main.js", "main.js", "text/javascript; charset=utf-8"],
  ["/style.css", "style.css", "text/css; charset=utf-8"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
];

/** The page holds no data, so it needs no token: it is what asks for one. */
async function addPage(app: FastifyInstance): Promise<void> {
  for (const [route, file, type] of PAGE_FILES) {
    const content = await readFile(packageFile(`dist/page/${file}`));
    app.get(route, (_, reply) => reply.type(type).send(content));
  }
}

/** Text from traffic must not hide or reorder what stands beside it. */
function toPrintableJson(payload: unknown): string {
  return JSON.stringify(payload, (_, value) => (typeof value === "string" ? printable(value) : value));
}

function explainFailures(app: FastifyInstance, { onNotice }: ConsoleOptions): void {
  app.setNotFoundHandler((_, reply) => reply.code(404).send({ error: "there is no such page" }));
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    const status = error.statusCode ?? (isInputError(error) ? 400 : 500);
    if (status === 401) reply.header("www-authenticate", "Bearer");
    if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE") {
      return reply.code(status).send({ error: `that is over ${LIMITS.urlBytes / 2 ** 20} MiB of text` });
    }
    if (status < 500) return reply.code(status).send({ error: error.message });
    if (!request.socket.destroyed) onNotice?.(`A request failed: ${error.stack}`);
    return reply.code(status).send({ error: "the console failed; see the output of weir serve" });
  });
}

function createApp(guard: Guard, link: StoreLink, options: ConsoleOptions): FastifyInstance {
  const { maxUpload = CONSOLE_DEFAULTS.maxUpload } = options;
  if (!(maxUpload > 0)) throw new InputError("--max-upload must be a number of MiB above 0");
  const [settings, uploadBytes] = [verdictSettingsOf(options), maxUpload * 2 ** 20];
  checkSettings(settings);
  const app = fastify({ forceCloseConnections: true });
  app.setReplySerializer(toPrintableJson);
  app.addHook("onRequest", async ({ headers }, reply) => {
    reply.headers(SECURITY_HEADERS);
    guard.checkSite(headers);
  });
  explainFailures(app, options);
  app.register(addPage);
  app.register(
    async (api) => {
      api.addHook("onRequest", async ({ headers }) => guard.checkToken(headers));
      addStoreRoutes(api, link, uploadBytes);
      // Scopes of their own, since each reads its body in its own way.
      api.register(async (scope) => addUrlRoute(scope));
      api.register(async (scope) => addCaptureRoute(scope, settings, uploadBytes));
    },
    { prefix: "/api" },
  );
  return app;
}

export async function startConsole(options: ConsoleOptions): Promise<RunningConsole> {
  const { port = CONSOLE_DEFAULTS.port, token = randomBytes(24).toString("base64url"), origin } = options;
  if (!Number.isInteger(port) || port < 0 || port > 65_535) throw new InputError("--port must be from 0 to 65535");
  const link = new StoreLink(options.store ?? DEFAULT_STORE);
  const app = createApp(new Guard(token, origin), link, options);
  const close = (): Promise<void> => app.close().then(() => link.close());
  try {
    await link.current().then(
      (store) =>
        store ?? options.onNotice?.(`There is no store at ${link.path} yet; the console says how to start one.`),
      (error) => {
        // Captures and URLs need no store, so only one that was asked for must open.
        if (options.store !== undefined) throw error;
        options.onNotice?.(`No live data: ${error.message}.`);
      },
    );
    await app.ready();
    await app.listen({ host: HOST, port }).catch((error) => {
      throw explainSystemError(error, `listen on port ${port} (choose another with --port)`);
    });
  } catch (error) {
    await close();
    throw error;
  }
  const address = `http://${HOST}:${(app.server.address() as AddressInfo).port}`;
  return { address, token, link: `${new URL(origin ?? address).origin}/#token=${token}`, close };
}
