import type { Run } from "../rig/run.ts";
import { type Scenario, scenario } from "../scenario.ts";
import { expectRequests, type Web, web } from "../servers/web.ts";
import { IN_NEW_FOLDER } from "./routine.ts";

/** A crawler on a site in good repair, and on one with many broken links, of which its exit status complains. */
export function crawlScenarios(command: (run: Run, site: Web) => string): Scenario[] {
  return [false, true].map((neglected) =>
    scenario(neglected ? "neglected-site" : "site", web({ neglected }), { runs: 3 }, async (run, site) => {
      const crawler = await run.client();
      await crawler.attempt(`${IN_NEW_FOLDER} ${command(run, site)}`, run.seconds);
      expectRequests(run, site, 20, /^[24]/);
    }),
  );
}
