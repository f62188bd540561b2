import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount } from "./accounts.ts";
import { CERTIFICATE, makeCertificate, PRIVATE_KEY } from "./certificate.ts";

const LOG = "/var/log/postgresql.log";
const DATA = "/srv/postgres";
const AS_OWNER = "PATH=$(pg_config --bindir):$PATH setpriv --reuid postgres --regid postgres --clear-groups";
const LOGINS =
  /^(?<time>\S+ \S+ UTC) \[\d+\] (?<address>\S+) (?<user>\S+)@\S* (?:(?<wrong>FATAL): {2}password authentication failed|LOG: {2}connection authenticated)/gm;

/** PostgreSQL with a database named `app`, which holds pgbench's tables. Older clients know only `md5`. */
export function postgres({ tls, md5 }: { tls?: "starttls"; md5?: boolean } = {}): Server<LoginService> {
  return {
    name: tls ? "postgres-tls" : "postgres",
    packages: ["postgresql"],
    async start(run) {
      const { user, password } = newAccount(run);
      const port = run.port("postgres", 5432, [5433, 15432, 25060]);
      const { method } = run.note({ method: md5 || run.chance(0.25) ? "md5" : "scram-sha-256" });
      await makeCertificate(run);
      await run.server.sh(`install -d -m 700 -o postgres ${DATA}; cd /
        ${AS_OWNER} initdb --no-sync -A trust ${DATA}
        install -m 600 -o postgres ${CERTIFICATE} ${PRIVATE_KEY} ${DATA}`);
      put(`${DATA}/pg_hba.conf`, `local all all trust\nhost all all all ${method}`);
      put(
        `${DATA}/postgresql.conf`,
        `listen_addresses = '*'
        port = ${port}
        unix_socket_directories = '/tmp'
        max_connections = 200
        shared_buffers = 16MB
        ssl = ${tls ? "on" : "off"}
        password_encryption = '${method}'
        log_connections = on
        log_timezone = UTC
        log_line_prefix = '%m [%p] %h %u@%d '`,
      );
      const local = `-h /tmp -p ${port}`;
      const daemon = await run.server.serve(
        `cd /; exec env ${AS_OWNER} postgres -D ${DATA} 2>> ${run.keepLog(LOG, "postgres")}`,
        {
          ready: `pg_isready ${local} -U postgres`,
          signal: "SIGINT",
        },
      );
      await run.server.sh(`psql ${local} -U postgres -c "create user ${user} password '${password}'" -c "create database app owner ${user}"
        pgbench ${local} -U ${user} -iq app`);
      run.loginReaders.push(() => loginsInLog(LOG, LOGINS));
      const changePassword = (changed: string): Promise<string> =>
        run.server.sh(`psql ${local} -U postgres -c "alter user ${user} password '${changed}'"`);
      const login = (typed: string): string =>
        `psql postgres://${user}:${typed}@${SERVER}:${port}/app -c 'select * from pgbench_tellers'`;
      const visit = { program: "psql", command: login(password) };
      return { protocol: "postgres", tls, port, daemon, user, password, visit, login, changePassword };
    },
  };
}
