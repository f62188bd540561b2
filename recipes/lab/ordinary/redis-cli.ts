import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { redis } from "../servers/redis.ts";
import { loginScenarios } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["redis-tools"];

export const scenarios = [
  ...loginScenarios(redis),
  scenario("connection-a-command", redis, {}, (run, { login, password }) =>
    routine(run, `for n in $(seq ${run.whole(10, 60)}); do ${login(password)}; done`, { every: [1, 4] }),
  ),
  scenario("probe-without-password", redis, {}, (run, { port }) =>
    routine(run, `redis-cli -h ${SERVER} -p ${port} ping`, { every: [0.5, 5], prints: /NOAUTH/ }),
  ),
];
