import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { postgres } from "../servers/postgres.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["postgresql-client"];

export const scenarios = [
  ...loginScenarios(postgres()),
  ...loginScenarios(postgres({ tls: "starttls" })),
  scenario("readiness-probe", postgres(), {}, (run, { port }) =>
    routine(run, `pg_isready -t 10 -h ${SERVER} -p ${port}`, { every: [0.5, 5] }),
  ),
];
