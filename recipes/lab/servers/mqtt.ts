import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInCapture, newAccount } from "./accounts.ts";

const CONNACK = 0x20;

/** Mosquitto's log gives no address for a refusal, so logins are read from its replies. */
export const mosquitto: Server<LoginService> = {
  name: "mqtt",
  packages: ["mosquitto", "mosquitto-clients", "tshark"],
  async start(run) {
    const { user, password } = newAccount(run);
    const port = run.port("mqtt", 1883, [1884, 11883]);
    const log = run.keepLog("/var/log/mosquitto.log", "mosquitto");
    const settings = put(
      "/srv/mosquitto.conf",
      `listener ${port}\npassword_file /srv/mqtt-users\npid_file /tmp/mosquitto.pid`,
    );
    const store = (stored: string): string => `mosquitto_passwd -c -b /srv/mqtt-users ${user} ${stored}`;
    await run.server.sh(store(password));
    const daemon = await run.server.serve(`exec mosquitto -c ${settings} 2>> ${log}`, { ready: port });
    run.loginReaders.push(() =>
      loginsInCapture(run, port, (replies) =>
        replies.charCodeAt(0) === CONNACK ? [{ index: 0, right: replies[3] === "\0" }] : [],
      ),
    );
    const changePassword = (changed: string): Promise<string> =>
      run.server.sh(`${store(changed)}; kill -HUP $(cat /tmp/mosquitto.pid)`);
    const login = (typed: string): string =>
      `mosquitto_pub -h ${SERVER} -p ${port} -u ${user} -P ${typed} -t room/heat -m 21.5`;
    const visit = { program: "mosquitto", command: login(password) };
    return { protocol: "mqtt", port, daemon, user, password, visit, login, changePassword };
  },
};
