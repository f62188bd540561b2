import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { serveConsole } from "../../src/server/index.ts";
import { serve } from "../support/console.ts";
import { scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const store = ["--store", scratch("none.db")];
const server = await serve([...store, "--origin", "https://weir.example.org"]);

async function statusesWith(headers) {
  const answers = await Promise.all([
    ...["overview", "blocks"].map((route) => server.get(`/api/${route}`, headers)),
    ...["blocks/remove", "blocks/restore", "capture", "urls"].map((route) => server.post(`/api/${route}`, "", headers)),
  ]);
  return [...new Set(answers.map(({ status }) => status))];
}

test("it listens on loopback, and opens without a store or making one", async () => {
  expect(server.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(server.link).toBe(`https://weir.example.org/#token=${server.token}`);
  expect((await server.get("/api/overview")).json).toEqual({ storePath: store[1], uploadBytes: 2 ** 30 });
  expect((await server.get("/api/blocks")).json).toMatchObject({ blocks: [], count: 0 });
  expect(existsSync(store[1])).toBe(false);
});

test("every route to data needs the token, in the header", async () => {
  for (const authorization of ["", "Bearer ", `Bearer ${server.token}x`, `Basic ${server.token}`]) {
    expect(await statusesWith({ authorization })).toEqual([401]);
  }
  const elsewhere = { authorization: "", cookie: `token=${server.token}` };
  expect((await server.get(`/api/overview?token=${server.token}`, elsewhere)).status).toBe(401);
  expect((await server.get("/%61pi/overview", elsewhere)).status).toBe(401);
});

test("another Host or Origin is refused, even with the token", async () => {
  const foreign = [
    ...["other.example", "localhost.other.example", "127.0.0.1.other.example:80"].map((host) => ({ host })),
    ...["https://other.example", "null", "http://127.0.0.1:1", "http://weir.example.org"].map((origin) => ({ origin })),
  ];
  for (const headers of foreign) {
    expect(await statusesWith(headers), JSON.stringify(headers)).toEqual([403]);
    expect((await server.get("/", headers)).status).toBe(403);
  }
});

test("its own page, a tunnel and the named proxy are let in", async () => {
  for (const headers of [
    { origin: server.address },
    { host: "localhost:8000", origin: "http://localhost:8000" },
    { host: "weir.example.org", origin: "https://weir.example.org" },
    { origin: "https://weir.example.org" },
  ]) {
    expect((await server.get("/api/overview", headers)).status).toBe(200);
  }
});

test("the page may load only its own files, and holds no token", async () => {
  for (const path of ["/", "/main.js", "/style.css", "/icon.svg"]) {
    const { status, headers, body } = await server.get(path, { authorization: "" });
    expect(status).toBe(200);
    expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*|https?:/);
    expect(body).not.toContain(server.token);
    expect(body).not.toMatch(/["']node:/);
  }
  expect((await server.get("/index.js")).status).toBe(404);
});

test("a token from the environment works and is not printed, and SIGTERM ends the console", async () => {
  const own = await serve(store, { WEIR_CONSOLE_TOKEN: "a-token-of-our-own" });
  expect([own.token, own.link]).toEqual([undefined, `${own.address}/`]);
  expect((await own.get("/api/overview")).status).toBe(200);
  own.child.kill("SIGTERM");
  expect(await once(own.child, "exit")).toEqual([0, null]);
  expect(await own.stderr).toMatch(/^There is no store at/);
});

test("a port in use is a wrong call", () => {
  const { status, stderr } = weir(["serve", ...store, "--port", new URL(server.address).port]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/--port\): address already in use\n$/)]);
});

test("unusable settings are refused with the remedy", async () => {
  writeFileSync(scratch("notes.txt"), "not a database, but somebody's notes\n".repeat(9));
  for (const [options, fault] of [
    [{ token: "short" }, /16 to 256/],
    [{ origin: "https://example.org/weir" }, /no path/],
    [{ maxUpload: Number.NaN }, /--max-upload/],
    [{ store: scratch("notes.txt") }, /not a database/],
  ]) {
    await expect(serveConsole({ port: 0, store: store[1], ...options })).rejects.toThrow(fault);
  }
});
