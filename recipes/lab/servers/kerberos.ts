import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount, newPassword } from "./accounts.ts";
import { EXACT_LOG, startSyslog } from "./syslog.ts";

export const REALM = "LAB.TEST";
const LOGINS =
  /^(?<time>\S+) \S+ krb5kdc\[\d+\]: AS_REQ .*?\}\) (?<address>\S+): (?:ISSUE|(?<wrong>PREAUTH_FAILED|CLIENT_NOT_FOUND)):.*? (?<user>\S+)@\S+ for/gm;

/** MIT's KDC. It asks for pre-authentication, as Active Directory does, and so sees each wrong password. */
export const kerberos: Server<LoginService> = {
  name: "kerberos",
  packages: ["krb5-kdc", "krb5-admin-server", "krb5-user", "rsyslog"],
  async start(run) {
    const { user, password } = newAccount(run);
    const { transport } = run.note({ transport: run.pick(["udp", "tcp"] as const) });
    const port = run.port("kerberos", 88, [], transport);
    await startSyslog(run);
    put(
      "/etc/krb5.conf",
      `[libdefaults]
      default_realm = ${REALM}
      dns_lookup_kdc = false
      udp_preference_limit = ${transport === "tcp" ? 1 : 1465}
      [realms]
      ${REALM} = {
        kdc = ${SERVER}
      }`,
    );
    put(
      "/etc/krb5kdc/kdc.conf",
      `[realms]\n${REALM} = {\ndatabase_name = /srv/principals\nkey_stash_file = /srv/stash\n}`,
    );
    await run.server.sh(`kdb5_util create -s -P ${newPassword(run)}
      kadmin.local addprinc +requires_preauth -pw ${password} ${user}
      for n in $(seq 20); do kadmin.local addprinc -randkey host/node$n; done`);
    const daemon = await run.server.serve("krb5kdc -n", { ready: port });
    run.keepLog("/var/log/auth.log", "krb5kdc");
    run.loginReaders.push(() => loginsInLog(EXACT_LOG, LOGINS));
    const changePassword = (changed: string): Promise<string> =>
      run.server.sh(`kadmin.local cpw -pw ${changed} ${user}`);
    const login = (typed: string): string => `echo ${typed} | kinit -c MEMORY: ${user}`;
    const visit = { program: "kinit", command: login(password) };
    return { protocol: "kerberos", port, daemon, user, password, visit, login, changePassword };
  },
};
