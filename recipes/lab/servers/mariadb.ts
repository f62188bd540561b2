import { SERVER } from "../rig/network.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount } from "./accounts.ts";
import { CERTIFICATE, makeCertificate, PRIVATE_KEY } from "./certificate.ts";

const LOG = "/var/log/mariadb/audit.log";
const LOGINS =
  /^(?<time>\d{8} \S{8}),[^,]*,(?<user>[^,]*),(?<address>[^,]+),\d+,0,(?:CONNECT,.*,0|(?<wrong>FAILED_CONNECT),.*,(?:1045|1698))$/gm;
const STORAGE =
  "--no-defaults --user=mysql --datadir=/srv/mariadb --innodb-log-file-size=8M --innodb-buffer-pool-size=16M";
const SOCKET = "--socket=/tmp/mariadb.sock";

/** MariaDB with a database named `app`. Its audit log gives times to the second. */
export function mariadb(tls?: "starttls"): Server<LoginService> {
  return {
    name: tls ? "mariadb-tls" : "mariadb",
    packages: ["mariadb-server", "mariadb-client"],
    async start(run) {
      const { user, password } = newAccount(run);
      const port = run.port("mysql", 3306, [3307, 13306]);
      const sql = (statements: string): Promise<string> => run.server.sh(`mariadb ${SOCKET} -e "${statements}"`);
      await makeCertificate(run);
      await run.server.sh(
        `install -d -o mysql /srv/mariadb /var/log/mariadb; mariadb-install-db ${STORAGE} --skip-test-db`,
      );
      const daemon = await run.server.serve(
        `mariadbd ${STORAGE} ${SOCKET} --port=${port} --skip-name-resolve --plugin-load-add=server_audit \\
          --server-audit-logging --server-audit-events=CONNECT --server-audit-file-rotations=0 \\
          --server-audit-file-path=${run.keepLog(LOG, "mariadb-audit")} ${tls ? `--ssl-cert=${CERTIFICATE} --ssl-key=${PRIVATE_KEY}` : ""}`,
        { ready: `mariadb-admin ${SOCKET} ping` },
      );
      await sql(`create database app; grant all on app.* to ${user} identified by '${password}'`);
      run.loginReaders.push(() =>
        loginsInLog(LOG, LOGINS, (time) => time.replace(/(....)(..)(..) (.*)/, "$1-$2-$3T$4Z")),
      );
      const changePassword = (changed: string): Promise<string> => sql(`alter user ${user} identified by '${changed}'`);
      const login = (typed: string): string =>
        `mariadb -h ${SERVER} -P ${port} -u ${user} -p${typed} app -e 'select * from seq_1_to_50'`;
      const visit = { program: "mariadb", command: login(password) };
      return { protocol: "mysql", tls, port, daemon, user, password, visit, login, changePassword };
    },
  };
}
