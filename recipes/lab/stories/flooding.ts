import assert from "node:assert/strict";
import type { Truth } from "../recordings.ts";
import { MOST_PACKETS } from "../rig/capture.ts";
import type { Host } from "../rig/host.ts";
import type { ScenarioOptions } from "../rig/plan.ts";
import type { Run } from "../rig/run.ts";
import { type Scenario, type Server, type Service, scenario } from "../scenario.ts";
import { mail } from "../servers/mail.ts";
import { postgres } from "../servers/postgres.ts";
import { redis } from "../servers/redis.ts";
import { sshd } from "../servers/ssh.ts";
import { expectRequests, type Web, web } from "../servers/web.ts";
import { attack } from "./attack.ts";

export const SYNS = "(tcp[13] == 2 or (ip6[6] == 6 and ip6[53] == 2))";
const BUDGET = 0.85 * MOST_PACKETS;
const FLOOD = { seconds: [8, 20], heavy: true, snapLength: 256 } as const;
/** A flood that turns out slower than these, a second, is not clearly hostile and is not kept. */
const FEWEST = { packets: 300, requests: 150, connections: 80 };

/** Floods from one to three hosts. `prepare` gives a host's command, for its share of the whole. */
async function flood(
  run: Run,
  service: Pick<Service, "visit">,
  prepare: (attacker: Host, share: number) => Promise<string>,
): Promise<string> {
  const { sources } = run.note({ sources: run.chance(0.25) ? run.whole(2, 3) : 1 });
  const attackers = await Promise.all(Array.from({ length: sources }, () => run.attacker()));
  const commands: string[] = [];
  for (const attacker of attackers) commands.push(await prepare(attacker, 1 / sources));
  await attack(run, service, () =>
    Promise.all(attackers.map((attacker, at) => attacker.attempt(commands[at], run.seconds, "INT"))),
  );
  run.afterwards((facts) =>
    assert(facts.attack && facts.attack.end - facts.attack.start > 0.7 * run.seconds, "the flood ended early"),
  );
  return `(${attackers.map(({ address }) => `src host ${address}`).join(" or ")})`;
}

/** Raw packets, from the attacker's own address. `command` is given the port and the packets a second. */
export function packetFlood(
  truth: Truth,
  options: ScenarioOptions,
  command: (run: Run, port: number, rate: number) => string,
): Scenario {
  return scenario(truth, web({ software: "nginx" }), { ...FLOOD, truth, ...options }, async (run, site) => {
    // A SYN draws an answer, and that a reset, unless the attacker holds its resets back.
    const { rate, halfOpen } = run.note({
      rate: run.whole(600, BUDGET / run.seconds / (truth === "syn-flood" ? 3 : 2)),
      halfOpen: truth === "syn-flood" && run.chance(0.6),
    });
    const fromAttackers = await flood(run, site, async (attacker, share) => {
      if (halfOpen) await attacker.drop("output", "tcp flags & rst == rst");
      return command(run, site.port, Math.round(rate * share));
    });
    run.expectPackets(fromAttackers, FEWEST.packets * run.seconds);
  });
}

export interface HttpLoad {
  readonly url: string;
  readonly connections: number;
  readonly keepAlive: boolean;
}

/** Requests as fast as the tool and the attacker's line allow. */
export function httpFlood(
  tls: boolean,
  options: ScenarioOptions,
  command: (load: HttpLoad, run: Run) => string,
): Scenario {
  const server = web({ tls });
  return scenario(server.name, server, { ...FLOOD, truth: "http-flood", ...options }, async (run, site: Web) => {
    const keepAlive = tls || run.chance(0.5);
    const { connections, path, kilobits } = run.note({
      keepAlive,
      connections: run.whole(20 + run.network.path.roundTripMs, tls ? 200 : 400),
      path: run.pick(["/", "/", "/app/health", "/app/orders/3"]),
      kilobits: run.whole(keepAlive ? 900 : 1800, ((BUDGET / 2 / run.seconds) * 80 * 8) / 1000),
    });
    await flood(run, site, async (attacker, share) => {
      await run.network.limitUplink(attacker, kilobits * share);
      return command({ url: site.url + path, connections: Math.ceil(connections * share), keepAlive }, run);
    });
    expectRequests(run, site, FEWEST.requests * run.seconds, /./);
  });
}

/** Connections that never log in, to each of four services that are not HTTP. */
export function connectionFloods(
  options: ScenarioOptions,
  command: (run: Run, port: number, rate: number) => string,
): Scenario[] {
  const servers: Server<Service>[] = [sshd, postgres(), redis, mail("smtp")];
  return servers.map((server) =>
    scenario(
      `${server.name}-connections`,
      server,
      { ...FLOOD, truth: "connection-flood", ...options },
      async (run, service) => {
        const { rate } = run.note({ rate: run.whole(150, 1200) });
        const fromAttackers = await flood(run, service, async (_, share) =>
          command(run, service.port, Math.round(rate * share)),
        );
        run.expectPackets(`${fromAttackers} and ${SYNS}`, FEWEST.connections * run.seconds);
      },
    ),
  );
}
