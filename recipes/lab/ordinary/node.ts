import { join } from "node:path";
import { scenario } from "../scenario.ts";
import { expectRequests, web } from "../servers/web.ts";

export const packages = [];

const IMPORT = `${process.execPath} ${join(import.meta.dirname, "../clients/import.mjs")}`;

export const scenarios = Object.entries({ orders: 5, accounts: 2 }).map(([records, runs]) =>
  scenario(`import-${records}`, web({ tls: false }), { runs, seconds: [12, 25] }, async (run, site) => {
    const client = await run.client();
    const { lanes, rate, keepAlive } = run.note({
      lanes: run.pick([1, 2, 4, 10]),
      rate: run.whole(100, 700),
      keepAlive: run.chance(0.6),
    });
    await client.runFor(run.seconds, `${IMPORT} ${site.url} ${lanes} ${rate} ${keepAlive} ${records}`);
    expectRequests(run, site, 2 * run.seconds);
  }),
);
