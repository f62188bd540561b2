import { SERVER } from "../rig/network.ts";
import type { LoginService } from "../scenario.ts";
import { mail } from "../servers/mail.ts";
import { loginScenarios } from "../stories/mishaps.ts";

export const packages = ["fetchmail"];

/** Status 1 means that there is no new mail. */
function fetchmail({ protocol, port, tls, user }: LoginService, password: string): string {
  const security = tls === "implicit" ? "ssl" : tls ? 'sslproto "auto"' : 'sslproto ""';
  const account = `poll ${SERVER} protocol ${protocol} port ${port} uidl user "${user}" password "${password}" ${security} keep mda "cat > /dev/null"`;
  return `echo '${account}' | fetchmail -f - --pidfile /tmp/fetchmail-$$ || test $? = 1`;
}

export const scenarios = [
  ...loginScenarios(mail("pop3"), fetchmail),
  ...loginScenarios(mail("pop3", "implicit"), fetchmail, { longRuns: 1 }),
  ...loginScenarios(mail("imap", "starttls"), fetchmail),
];
