import { SERVER } from "../rig/network.ts";
import type { LoginService, Server } from "../scenario.ts";
import { redis } from "../servers/redis.ts";
import { type Batch, guessing, inLoop } from "../stories/guessing.ts";

export const packages = ["redis-tools"];

const cli = ({ service }: Batch): string => `redis-cli -h ${SERVER} -p ${service.port}`;
const commands = ({ passwords }: Batch): string => `sed 's/^/AUTH /; s/$/\\r/' ${passwords}`;
const named = (name: string): Server<LoginService> => ({ ...redis, name });

export const scenarios = [
  ...guessing(redis, ["fast", "steady"], (batch) => inLoop(batch, `${cli(batch)} -a $password ping`)),
  ...guessing(named("redis-one-connection"), ["fast"], (batch) => `${commands(batch)} | ${cli(batch)}`),
  ...guessing(named("redis-pipelined"), ["fast", "fast"], (batch) => `${commands(batch)} | ${cli(batch)} --pipe`),
];
