import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { mariadb } from "../servers/mariadb.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["mariadb-client"];

export const scenarios = [
  ...loginScenarios(mariadb()),
  ...loginScenarios(mariadb("starttls")),
  // As a PHP site does, which connects for each page.
  scenario("connection-a-page", mariadb(), { runs: 3 }, (run, { port, user, password }) => {
    const { workers, queries } = run.note({ workers: run.whole(4, 50), queries: run.whole(1, 8) });
    const load = `--concurrency ${workers} --number-of-queries ${workers * queries * 2} --detach ${queries} --query 'select * from seq_1_to_20'`;
    return routine(run, `mariadb-slap -h ${SERVER} -P ${port} -u ${user} -p${password} --create-schema app ${load}`, {
      every: [1, 5],
      prints: /Average number/,
    });
  }),
];
