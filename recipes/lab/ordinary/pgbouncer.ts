import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { postgres } from "../servers/postgres.ts";
import { changePasswordLater, OUTAGES, outage } from "../stories/mishaps.ts";

export const packages = ["pgbouncer"];

async function pool(run: Run, { port, user, password }: LoginService) {
  const client = await run.client();
  const { size, lifetime, retryAfter, rate } = run.note({
    size: run.whole(10, 80),
    lifetime: run.whole(5, 15),
    retryAfter: run.pick([1, 2, 3]),
    rate: run.whole(20, 400),
  });
  const settings = put(
    "/srv/pgbouncer.ini",
    `[databases]
    app = host=${run.server.address} port=${port} user=${user} password=${password}
    [pgbouncer]
    listen_addr = 127.0.0.1
    unix_socket_dir =
    auth_type = any
    pool_mode = transaction
    default_pool_size = ${size}
    min_pool_size = ${size >> 1}
    server_lifetime = ${lifetime}
    server_login_retry = ${retryAfter}
    server_connect_timeout = 4`,
  );
  await client.serve(`pgbouncer -u postgres ${settings}`, { ready: 6432 });
  await run.every(2, () => client.attempt(`pgbench -nS -h 127.0.0.1 -p 6432 -c ${size} -R ${rate} -T 5 app`, 10));
  run.expectLogins(client, { right: [5] });
  return client;
}

const seconds = [50, 90] as const;

export const scenarios = [
  scenario("pool", postgres(), { runs: 3 }, pool),
  scenario("password-changed", postgres(), { seconds }, async (run, database) => {
    const [client] = await Promise.all([pool(run, database), changePasswordLater(run, database)]);
    run.expectLogins(client, { wrong: [4], right: [5] });
  }),
  ...OUTAGES.map((kind) =>
    scenario(`down-${kind}`, postgres(), { runs: 1, seconds }, (run, database) =>
      Promise.all([pool(run, database), outage(run, database, kind)]),
    ),
  ),
];
