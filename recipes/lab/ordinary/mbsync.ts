import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService } from "../scenario.ts";
import { mail } from "../servers/mail.ts";
import { loginScenarios } from "../stories/mishaps.ts";

export const packages = ["isync"];

function mbsync({ port, tls, user }: LoginService, password: string): string {
  const settings = put(
    `/srv/mbsync-${password}`,
    `IMAPStore far
    Host ${SERVER}
    Port ${port}
    User ${user}
    Pass ${password}
    SSLType ${tls ? "IMAPS" : "None"}
    AuthMechs LOGIN

    MaildirStore near
    Inbox ./inbox

    Channel all
    Far :far:
    Near :near:
    Create Near
    SyncState *`,
  );
  return `mkdir -p $(ip netns identify); cd $(ip netns identify); mbsync -c ${settings} all`;
}

export const scenarios = [
  ...loginScenarios(mail("imap"), mbsync),
  ...loginScenarios(mail("imap", "implicit"), mbsync, { longRuns: 1 }),
];
