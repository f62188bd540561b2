import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readConfiguration } from "weir-ids";
import { settingsFrom } from "../../src/cli/detect-settings.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const SHIPPED = `${ROOT}/deploy/weir.toml`;

function read(content) {
  writeFileSync(scratch("weir.toml"), content);
  return readConfiguration(scratch("weir.toml"));
}

test("the shipped file is valid, with its commented settings too, and does not block", async () => {
  const settings = await read(readFileSync(SHIPPED, "utf8").replace(/^# (?=[\w.-]+ = )/gm, ""));
  expect(settings).toMatchObject({ interface: "eth0", block: false, blockTime: "10m", metrics: "9464" });
});

test("a file saved on Windows reads the same, and paths are relative to it", async () => {
  expect(await read('\ufeffeve = "eve.json"\r\nblock = true\r\n')).toEqual({ eve: scratch("eve.json"), block: true });
});

test("flags win over the file, but add to its lists", async () => {
  await read('block = true\nblock-time = "1h"\nallow = ["192.0.2.1"]');
  const settings = await settingsFrom({ config: scratch("weir.toml"), block: false, allow: ["192.0.2.2"] });
  expect(settings).toMatchObject({ block: false, blockTime: "1h", allow: ["192.0.2.1", "192.0.2.2"] });
});

test("a kind's settings come from a table or from flags, which replace only what they name", async () => {
  await read('[kind.password-guessing]\nblock-time = "1h"\nblock-scope = "host"\n[kind.port-scan]\nblock = false');
  const flags = { config: scratch("weir.toml"), kind: { "password-guessing": { blockTime: "2h" } } };
  expect((await settingsFrom(flags)).kind).toEqual({
    "password-guessing": { blockTime: "2h", blockScope: "host" },
    "port-scan": { block: false },
  });
});

test.each([
  ['kind = "port-scan"', /kind must be a table/],
  ["kind.port-scan = false", /kind.port-scan .*block-time/],
  ['kind.port-scan.time = "1h"', /kind.port-scan.time .*block-time/],
  ['kind.port-scan.block = "no"', /kind.port-scan.block must be true or false/],
  ['kind.port-scan.block-time = "1"', /kind.port-scan.block-time: "1" is not a duration/],
  ['block-scope = "port"', /block-scope: "port" is not a scope/],
  ['alow = ["192.0.2.1"]', /"alow" is not a setting; choose from .*allow/],
  ['[blocking]\nallow = ["192.0.2.1"]', /"blocking" is not a setting/],
  ['allow = "192.0.2.1"', /allow must be a list/],
  ['allow = ["192.0.2.300"]', /allow: "192.0.2.300" is not an address/],
  ['block = "no"', /block must be true or false/],
  ["block-time = 600", /block-time must be a duration/],
  ['block-time = "600"', /block-time: "600" is not a duration/],
  ['block-time = "400d"', /365d or less/],
  ['table = "filter"', /table: "filter" cannot name/],
  ['webhook = "ftp://secret"', /webhook: give a URL that starts with https:\/\/ or http:\/\/$/],
  ["metrics = 70000", /metrics: "70000" is not a place to listen/],
  ['store = ""', /store: the value is empty/],
  ["block = true\ninterface = eth0", /weir.toml, line 2: /],
])("%s is refused", (content, message) => expect(read(content)).rejects.toThrow(message));

test("a file over 4 MiB is refused, however small it is packed", async () => {
  await expect(read(gzipSync("#".repeat(5 << 20)))).rejects.toThrow("weir.toml is over 4 MiB");
});
