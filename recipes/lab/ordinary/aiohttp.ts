import { scenario } from "../scenario.ts";
import { expectRequests, web } from "../servers/web.ts";
import { python } from "../stories/routine.ts";

export const packages = ["python3-aiohttp"];

// Apache would give each long poll a thread, and closes an idle connection after five seconds.
export const scenarios = ["long-polls", "idle-connections"].map((style) =>
  scenario(style, web({ software: "nginx" }), { runs: 4, longRuns: 1, seconds: [60, 90] }, async (run, site) => {
    const client = await run.client();
    const { users, wait, arrival } = run.note({
      users: run.whole(50, 350),
      wait: run.whole(10, 35),
      arrival: run.scale(0.5, 15),
    });
    await client.runFor(run.seconds, python("waiting.py", site.url, style, users, wait, arrival));
    expectRequests(run, site, users);
  }),
);
