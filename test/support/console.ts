import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { afterAll } from "vitest";
import { WEIR } from "./weir.ts";

const children = [];
afterAll(() => {
  for (const child of children) child.kill("SIGKILL");
});

/** Runs `weir serve` on a free loopback port until the test file ends. */
export async function serve(args, env = {}) {
  const child = spawn(process.execPath, [WEIR, "serve", "--port", "0", "--json", ...args], {
    env: { ...process.env, ...env },
  });
  children.push(child);
  const stderr = text(child.stderr);
  const failed = once(child, "close").then(async () => Promise.reject(new Error(await stderr)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const printed = JSON.parse(line);
  const authorization = `Bearer ${printed.token ?? env.WEIR_CONSOLE_TOKEN}`;

  /** Starts a request, to be ended by the caller. */
  const open = (method, path, headers = {}) => {
    const sent = request(printed.address + path, { method, headers: { authorization, ...headers } });
    const answer = once(sent, "response").then(async ([response]) => {
      const body = await text(response);
      const json = response.headers["content-type"]?.includes("json") ? JSON.parse(body) : undefined;
      return { status: response.statusCode, headers: response.headers, body, json };
    });
    return { sent: sent.on("error", () => {}), answer };
  };
  const ask = (method, path, body, headers) => {
    const { sent, answer } = open(method, path, headers);
    sent.end(body);
    return answer;
  };
  const get = (path, headers) => ask("GET", path, undefined, headers);
  const post = (path, body, headers) => ask("POST", path, body, headers);
  return { ...printed, child, stderr, open, get, post };
}

export function status(fields = {}) {
  return { input: "eth0", pid: process.pid, updated: Date.now(), stopped: false, counters: {}, ...fields };
}
