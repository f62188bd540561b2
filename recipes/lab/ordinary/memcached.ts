import { SERVER } from "../rig/network.ts";
import { type Server, type Service, scenario } from "../scenario.ts";
import { poolScenarios } from "../stories/pool.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["python3-pymemcache", "libmemcached-tools"];

const memcached: Server<Service> = {
  name: "memcached",
  packages: ["memcached"],
  async start(run) {
    const port = run.port("memcached", 11211, [11212, 22122]);
    const daemon = await run.server.serve(`memcached -u memcache -p ${port}`, { ready: port });
    return {
      port,
      daemon,
      visit: { program: "memcached", command: `memccp --servers=${SERVER}:${port} /etc/os-release` },
    };
  },
};

export const scenarios = [
  ...poolScenarios(memcached, ({ port }) => `memcached://${SERVER}:${port}`),
  scenario("connection-a-command", memcached, {}, (run, { visit }) =>
    routine(run, `seq ${run.whole(10, 60)} | xargs -P 8 -I{} ${visit.command}`, { every: [1, 4] }),
  ),
];
