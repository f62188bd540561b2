import { SERVER } from "../rig/network.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { redis } from "../servers/redis.ts";
import { changePasswordLater } from "../stories/mishaps.ts";
import { poolScenarios, usePool } from "../stories/pool.ts";

export const packages = ["python3-redis"];

const url = ({ password, port }: LoginService): string => `redis://:${password}@${SERVER}:${port}`;

export const scenarios = [
  ...poolScenarios(redis, url),
  scenario("password-changed", redis, { seconds: [50, 90] }, async (run, cache) => {
    run.expectLogins(await usePool(run, url(cache), changePasswordLater(run, cache)), { wrong: [5], right: [1] });
  }),
];
