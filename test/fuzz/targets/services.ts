import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { openStore, readConfiguration, toEveRecord } from "weir-ids";
import { packageFile } from "../../../src/core/package-file.ts";
import { EarlierReports } from "../../../src/respond/earlier-reports.ts";
import { reportedInEve } from "../../../src/respond/outputs/read-eve.ts";
import { readOverview } from "../../../src/server/overview.ts";
import { incident, report } from "../../respond/support.ts";
import { inPlace, jsonLine, oneOf, text } from "../mutations.ts";
import { checkIncident } from "./traffic.ts";

const STORE = packageFile("test/respond/fixtures/store-v1.db");
const SHIPPED = readFileSync(packageFile("deploy/weir.toml"), "utf8");
const COLLECTING = `listen = [2055, "[::1]:6343"]\nfollow = "conn.log"\nexporters = ["192.0.2.0/24"]\nsampling = 100
delay = "30s"\nread-as = "exports"\nretention = "7d"\ntable = "weir_b"\nhome = ["2001:db8::/32"]\n`;

/** A database is mostly empty space, so the changes go where it holds something. */
function inFilledParts(bytes, random, seeds) {
  const changed = Buffer.from(bytes);
  let at = random.below(bytes.length);
  while (bytes[at] === 0) at = random.below(bytes.length);
  inPlace(bytes.subarray(at, at + 4), random, seeds).copy(changed, at);
  return changed;
}

/** After a restart, an incident is set beside those that the log or the store already holds. */
function resumeAfter(reported) {
  const [earlier, { end }] = [new EarlierReports(reported), incident()];
  const states = [incident(), incident({ state: "closed", end: end + 600e6 })];
  for (const state of states) earlier.news(state).forEach(checkIncident);
}

async function showStore(path, bytes) {
  // The library closes a file only when it is collected, so each store gets a name of its own.
  const copy = `${path}.${crypto.randomUUID()}`;
  writeFileSync(copy, bytes);
  let store: Awaited<ReturnType<typeof openStore>> | undefined;
  try {
    store = await openStore(copy);
    JSON.stringify([readOverview(store, { limit: 10 }), store.blocks()]);
    resumeAfter(store.reported());
  } finally {
    store?.close();
    for (const ending of ["", "-wal", "-shm"]) rmSync(copy + ending, { force: true });
  }
}

export const SERVICE_TARGETS = {
  configuration: {
    seeds: () => [SHIPPED.replace(/^# (?=[\w.-]+ = )/gm, "").replace(/^#.*\n/gm, ""), COLLECTING],
    mutate: text(['"""', "[a]", "[[a]]", "inf", "1979-05-27", "9999d", "https://", "/129"]),
    read: (path) => readConfiguration(path),
  },
  store: { seeds: () => [readFileSync(STORE)], mutate: inFilledParts, read: showStore },
  "alert-logs": {
    seeds: () => [`${JSON.stringify(toEveRecord(report()))}\n`],
    mutate: oneOf(text(), jsonLine),
    read: async (path) => resumeAfter(await reportedInEve(path)),
  },
};
