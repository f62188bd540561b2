import { vi } from "vitest";
import { openStore } from "weir-ids";
import { Blocker } from "../../src/respond/blocking/blocker.ts";
import { Enforcer } from "../../src/respond/blocking/enforcer.ts";
import { ProtectionWatch } from "../../src/respond/blocking/protection-watch.ts";
import { protect } from "../../src/respond/blocking/protections.ts";
import { ReportQueue } from "../../src/respond/report-queue.ts";
import { scratchFolder } from "../support/weir.ts";
import { incident } from "./support.ts";

function makeFirewall() {
  return {
    blocked: new Map(),
    disconnected: [],
    broken: false,
    verify: async () => true,
    async apply({ blocked }) {
      if (this.broken) throw new Error("refused");
      this.blocked = blocked;
    },
    async disconnect({ blocked }) {
      this.disconnected.push(...[...blocked.values()].map(({ block }) => block.address));
    },
  };
}

/**
 * Call at the top of a test file. Returns a function that makes a responder on a stopped clock, whose firewall and host
 * are objects, with a second connection to its store, as a console would hold. Giving an earlier `path` is a restart.
 */
export function responders() {
  const scratch = scratchFolder();
  let stores = 0;
  return async (rules = {}, path = scratch(`${stores++}.db`)) => {
    if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ["Date"] });
    const [store, other] = [await openStore(path, { create: true }), await openStore(path)];
    const [firewall, notices, reports] = [makeFirewall(), [], []];
    const onNotice = (notice) => notices.push(notice);
    const protections = new ProtectionWatch({}, async () => protect(["192.0.2.1"], "a gateway of this host"));
    const enforcer = new Enforcer({ store, firewall, protections, onNotice });
    await enforcer.reconcile();
    const host = {
      ports: [],
      findLogged: vi.fn(async (_, ranges) => ranges.map(() => host.ports.map((port) => ({ protocol: "tcp", port })))),
      localiser: () => (service) => service,
    };
    const blocker = new Blocker(enforcer, rules, host);
    const onReport = (report) => reports.push(report);
    const queue = new ReportQueue({ protections, blocker, policy: rules, onReport, onNotice });
    const respond = async (fields = {}) => {
      queue.take(incident({ end: Date.now() * 1000, ...fields }));
      await queue.settled();
      return reports.at(-1);
    };
    const blocked = () => [...firewall.blocked.values()].map(({ block }) => block.address);
    return { path, store, other, firewall, host, blocked, protections, enforcer, respond, reports, notices };
  };
}
