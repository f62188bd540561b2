import { SERVER } from "../rig/network.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { newPassword } from "../servers/accounts.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { changePasswordLater } from "../stories/mishaps.ts";
import { poolScenarios, usePool } from "../stories/pool.ts";
import { python } from "../stories/routine.ts";

export const packages = ["python3-sqlalchemy", "python3-psycopg2", "python3-pymysql"];

const url = ({ protocol, user, password, port }: LoginService): string =>
  `${protocol === "mysql" ? "mysql+pymysql" : "postgresql"}://${user}:${password}@${SERVER}:${port}/app`;

export const scenarios = [
  ...[postgres(), mariadb()].flatMap((server) => poolScenarios(server, url)),
  ...[postgres(), postgres({ tls: "starttls" }), mariadb()].map((server) =>
    scenario(`${server.name}-password-changed`, server, { seconds: [50, 90] }, async (run, database) => {
      const client = await usePool(run, url(database), changePasswordLater(run, database), run.whole(5, 15));
      run.expectLogins(client, { wrong: [5], right: [1] });
    }),
  ),
  ...[postgres(), mariadb()].map((server) =>
    scenario(`${server.name}-password-stale`, server, { seconds: [20, 40] }, async (run, database) => {
      const client = await run.client();
      const { size, retryAfter } = run.note({ stale: true, size: run.whole(5, 40), retryAfter: run.scale(0.3, 3) });
      const stale = url({ ...database, password: newPassword(run) });
      await client.sh(python("pool.py", stale, size, 1, retryAfter, 3600, run.seconds), run.seconds + 60);
      run.expectLogins(client, { wrong: [10], right: [0, 0] });
    }),
  ),
];
