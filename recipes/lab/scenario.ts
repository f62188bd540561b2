import type { Daemon } from "./rig/host.ts";
import type { ScenarioOptions } from "./rig/plan.ts";
import type { Run } from "./rig/run.ts";

/** A server program in one configuration. */
export interface Server<Started> {
  readonly name: string;
  /** Debian packages, with those of its everyday client. */
  readonly packages: readonly string[];
  start(run: Run): Promise<Started>;
}

export interface Service {
  readonly port: number;
  readonly daemon: Daemon;
  /** One use of the service by an everyday client, as a shell command. */
  readonly visit: { readonly program: string; readonly command: string };
}

export interface LoginService extends Service {
  readonly protocol: string;
  /** `starttls` upgrades a connection that began in clear text. */
  readonly tls?: "implicit" | "starttls";
  readonly user: string;
  readonly password: string;
  /** The everyday client's command with another password. */
  login(password: string): string;
  changePassword(password: string): Promise<unknown>;
}

export interface Scenario extends ScenarioOptions {
  readonly name: string;
  readonly packages: readonly string[];
  play(run: Run): Promise<unknown>;
}

/** What a file in `ordinary` or `attacks` exports. */
export interface Program {
  readonly packages: readonly string[];
  readonly scenarios: readonly Scenario[];
}

/** `play` must throw unless the program did what the scenario's name says. */
export function scenario<Started>(
  name: string,
  server: Server<Started>,
  options: ScenarioOptions,
  play: (run: Run, service: Started) => Promise<unknown>,
): Scenario {
  return {
    ...options,
    name,
    packages: server.packages,
    async play(run) {
      const service = await server.start(run);
      await run.begin();
      await play(run, service);
    },
  };
}
