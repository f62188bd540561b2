import { SERVER } from "../rig/network.ts";
import type { LoginFrom } from "../rig/run.ts";
import { matches, put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { newAccount } from "./accounts.ts";
import { EXACT_LOG, startSyslog } from "./syslog.ts";

export const BASE = "dc=lab,dc=test";

/** The log gives a connection's address on one line and each bind's result on another. */
function readLogins(): LoginFrom[] {
  const accepted = matches(EXACT_LOG, /conn=(?<id>\d+) fd=\d+ ACCEPT from IP=\[?(?<address>\S+?)\]?:\d+ /g);
  const addresses = new Map(accepted.map(({ id, address }) => [id, address]));
  return matches(EXACT_LOG, /^(?<time>\S+) .* conn=(?<id>\d+) op=\d+ RESULT tag=97 err=(?<error>0|49) /gm).map(
    ({ time, id, error }) => ({
      time: Date.parse(time) / 1000,
      address: addresses.get(id) ?? "",
      outcome: error === "0" ? "right-password" : "wrong-password",
    }),
  );
}

/** OpenLDAP with 200 people. */
export const slapd: Server<LoginService> = {
  name: "ldap",
  packages: ["slapd", "ldap-utils", "rsyslog"],
  async start(run) {
    const { user, password } = newAccount(run);
    const port = run.port("ldap", 389, [1389, 3268]);
    await startSyslog(run);
    const settings = put(
      "/srv/ldap/slapd.conf",
      `include /etc/ldap/schema/core.schema
      modulepath /usr/lib/ldap
      moduleload back_mdb
      loglevel stats
      database mdb
      suffix ${BASE}
      directory /srv/ldap
      access to * by self write by * read`,
    );
    const people = [user, ...Array.from({ length: 200 }, (_, at) => `person${at}`)].map(
      (name) => `dn: cn=${name},${BASE}\nobjectClass: person\nsn: ${name}\nuserPassword: ${password}\n`,
    );
    put(
      "/srv/ldap/people.ldif",
      [`dn: ${BASE}\nobjectClass: dcObject\nobjectClass: organization\no: lab\n`, ...people].join("\n"),
    );
    await run.server.sh(`slapadd -q -f ${settings} -l /srv/ldap/people.ldif`);
    const daemon = await run.server.serve(`slapd -d 0 -f ${settings} -h ldap://:${port}`, { ready: port });
    run.keepLog(EXACT_LOG, "slapd");
    run.loginReaders.push(readLogins);
    const bind = (typed: string): string => `-x -H ldap://${SERVER}:${port} -D cn=${user},${BASE} -w ${typed}`;
    const changePassword = (changed: string): Promise<string> =>
      run.server.sh(`ldappasswd ${bind(password)} -s ${changed}`);
    const login = (typed: string): string => `ldapsearch ${bind(typed)} -b ${BASE} "(cn=person$((RANDOM % 250)))"`;
    const visit = { program: "ldapsearch", command: login(password) };
    return { protocol: "ldap", port, daemon, user, password, visit, login, changePassword };
  },
};
