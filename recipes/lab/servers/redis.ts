import { SERVER } from "../rig/network.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInCapture, newPassword } from "./accounts.ts";

/** Redis logs no logins, so they are read from its replies. Only a right password gets `+OK` before other work. */
export const redis: Server<LoginService> = {
  name: "redis",
  packages: ["redis-server", "redis-tools", "tshark"],
  async start(run) {
    const password = newPassword(run);
    const port = run.port("redis", 6379, [6380, 16379]);
    const log = run.keepLog("/var/log/redis.log", "redis");
    const daemon = await run.server.serve(
      `redis-server --port ${port} --requirepass ${password} --save "" --logfile ${log}`,
      { ready: port },
    );
    run.loginReaders.push(() =>
      loginsInCapture(run, port, (replies) => {
        const beforeWork = /^(?:-(?:WRONGPASS|NOAUTH|ERR).*\r\n)*(?:\+OK)?/.exec(replies)?.[0] ?? "";
        return [...beforeWork.matchAll(/-WRONGPASS|\+OK/g)].map(({ 0: reply, index }) => ({
          index,
          right: reply === "+OK",
        }));
      }),
    );
    const changePassword = (changed: string): Promise<string> =>
      run.server.sh(
        `redis-cli -p ${port} -a ${password} <<< $'config set requirepass ${changed}\\nclient kill type normal'`,
      );
    const login = (typed: string): string => `redis-cli -e -h ${SERVER} -p ${port} -a ${typed} incr visits`;
    const visit = { program: "redis-cli", command: login(password) };
    return { protocol: "redis", port, daemon, user: "default", password, visit, login, changePassword };
  },
};
