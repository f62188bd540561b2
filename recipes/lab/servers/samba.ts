import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount } from "./accounts.ts";

export const SHARE = "/srv/share";
const LOG = "/var/log/samba.log";
const LOGINS =
  /Auth: .* user \[.*?\]\\\[(?<user>[^\]]+)\] at \[(?<time>[^\]]+)\] with .* status \[NT_STATUS_(?:OK|(?<wrong>WRONG_PASSWORD|NO_SUCH_USER))\].* remote host \[ipv\d:(?<address>\S+):\d+\]/g;

/** Samba with a share named `files`. Most guessing tools speak only SMB 1, which older servers still allow. */
export function samba({ smb1 = false } = {}): Server<LoginService> {
  return {
    name: smb1 ? "smb1" : "smb",
    packages: ["samba", "smbclient"],
    async start(run) {
      const { user, password } = newAccount(run);
      const port = run.port("smb", 445);
      put(
        "/etc/samba/smb.conf",
        `[global]
        smb ports = ${port}
        ${smb1 ? "server min protocol = NT1\nntlm auth = yes" : ""}
        load printers = no
        log file = ${run.keepLog(LOG, "samba")}
        log level = 0 auth_audit:3
        max log size = 0
        [files]
        path = ${SHARE}
        read only = no`,
      );
      const changePassword = (changed: string): Promise<string> =>
        run.server.sh(`printf '%s\\n' ${changed} ${changed} | smbpasswd -sa ${user}`);
      await run.server.sh(`mkdir -p /run/samba /var/log/samba; useradd -N -m -d ${SHARE} ${user}`);
      await changePassword(password);
      const daemon = await run.server.serve("smbd --foreground --no-process-group", { ready: port });
      run.loginReaders.push(() => loginsInLog(LOG, LOGINS));
      const login = (typed: string): string => `smbclient //${SERVER}/files -U ${user}%${typed} -c ls`;
      const visit = { program: "smbclient", command: login(password) };
      return { protocol: "smb", port, daemon, user, password, visit, login, changePassword };
    },
  };
}
