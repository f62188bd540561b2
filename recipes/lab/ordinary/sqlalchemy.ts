import { SERVER } from "../rig/network.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { changePasswordLater } from "../stories/mishaps.ts";
import { poolScenarios, usePool } from "../stories/pool.ts";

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
];
