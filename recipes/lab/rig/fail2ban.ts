import type { Ban } from "../recordings.ts";
import type { Host } from "./host.ts";
import { matches, put } from "./sandbox.ts";

/** Debian recommends the second, without which fail2ban polls the logs and bans later. */
export const FAIL2BAN_PACKAGES = ["fail2ban", "python3-pyinotify"];
export const FAIL2BAN_LOG = "/var/log/fail2ban.log";
const BANS = "/run/bans";

/** Starts fail2ban with its stock filters and limits. A ban is only written down, so the client goes on. */
export async function startFail2ban(server: Host, jails: string[]): Promise<void> {
  put(BANS, "");
  put(
    "/etc/fail2ban/action.d/record.conf",
    `[Definition]\nactionban = echo "$(date +%%s.%%3N) <ip> <name>" >> ${BANS}`,
  );
  put(
    "/etc/fail2ban/jail.local",
    `[DEFAULT]\nbanaction = record\n${jails.map((jail) => `[${jail}]\nenabled = true`).join("\n")}`,
  );
  await server.sh("rm -f /etc/fail2ban/jail.d/* /var/lib/fail2ban/*; mkdir -p /run/fail2ban");
  await server.serve("fail2ban-server -f start", {
    ready: `test "$(grep -c "Jail '.*' started" ${FAIL2BAN_LOG})" = ${jails.length}`,
    punctual: true,
  });
}

export function readBans(): Ban[] {
  const bans = matches(BANS, /^(?<time>\S+) (?<address>\S+) (?<jail>\S+)$/gm);
  return bans.map(({ time, address, jail }) => ({ time: Number(time), address, jail }));
}
