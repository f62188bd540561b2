import { BoundedMap } from "../../core/bounded-map.ts";
import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Incident, IncidentSource } from "../../incidents/incident.ts";
import { RecurringFault } from "../recurring-fault.ts";
import { MOST_OPEN_INCIDENTS } from "../report.ts";
import type { Store } from "../store/store.ts";
import { countHidden, type IgnoreRule, ignoreRules } from "./ignore-rules.ts";
import { isAllOf, ScopeMatcher } from "./rule-scope.ts";

const RULES_AGE_MS = 250;
const SAVE_MS = 1000;

/** A state of an incident to report. With `spare`, no source of it is to be blocked, for that reason. */
export interface Passed {
  readonly incident: Incident;
  readonly spare?: string;
}

interface IncidentState {
  /** Whether it is open in the outputs; undefined before its first state. */
  shown?: boolean;
  /** The rules that have counted it. */
  readonly countedBy: Set<number>;
}

/** Applies the store's ignore rules and marks to a run's incidents. What it passes on still opens once and closes once. */
export class Silencer {
  private rules: { rule: IgnoreRule; matcher: ScopeMatcher }[] = [];
  private readAt = Number.NEGATIVE_INFINITY;
  private readonly states = new BoundedMap<string, IncidentState>(MOST_OPEN_INCIDENTS);
  private readonly unsaved = new Map<number, number>();
  private readonly timer = setInterval(() => this.save({ waits: false }), SAVE_MS).unref();
  private readonly reading: RecurringFault;
  private readonly saving: RecurringFault;
  private ignored = 0;

  constructor(
    private readonly store: Store,
    { onNotice }: RunOptions,
  ) {
    this.reading = new RecurringFault("read the ignore rules", onNotice);
    this.saving = new RecurringFault("count what the ignore rules hid", onNotice);
  }

  get counters(): Counters {
    return { ignoredIncidents: this.ignored };
  }

  pass(incident: Incident): Passed[] {
    const state = this.states.use(incident.id, () => ({ countedBy: new Set() }));
    if (incident.state === "closed") this.states.delete(incident.id);
    const { silenced, by } = this.match(incident);
    const [wasShown, hidden] = [state.shown, isAllOf(incident, silenced)];
    state.shown = !hidden;
    for (const id of by.filter((id) => !state.countedBy.has(id))) {
      state.countedBy.add(id);
      this.unsaved.set(id, (this.unsaved.get(id) ?? 0) + 1);
    }
    if (hidden) {
      if (wasShown === undefined) this.ignored++;
      // A collector may start in the middle of an incident that the one before it has reported.
      const isOpen = wasShown ?? (incident.state !== "open" && this.isStoredOpen(incident.id));
      return isOpen ? [{ incident: { ...incident, state: "closed" }, spare: `ignored by rule ${by[0]}` }] : [];
    }
    const rest = silenced.size === 0 ? incident : without(incident, silenced);
    const spare = this.isFalseAlarm(incident.id) ? "marked as a false alarm" : undefined;
    if (wasShown !== false) return [{ incident: rest, spare }];
    const states = incident.state === "closed" ? (["open", "closed"] as const) : (["open"] as const);
    return states.map((state) => ({ incident: { ...rest, state }, spare }));
  }

  close(): void {
    clearInterval(this.timer);
    this.save({ waits: true });
  }

  private match(incident: Incident): { silenced: Set<IncidentSource>; by: number[] } {
    const matches = this.currentRules()
      .map(({ rule, matcher }) => ({ id: rule.id, sources: matcher.silenced(incident) }))
      .filter(({ sources }) => sources.length > 0);
    const silenced = new Set(matches.flatMap(({ sources }) => sources));
    // Leaving out a bystander hides nothing.
    const telling = isAllOf(incident, silenced)
      ? matches
      : matches.filter(({ sources }) => sources.some(({ takesPart }) => takesPart));
    return { silenced: telling.length > 0 ? silenced : new Set(), by: telling.map(({ id }) => id) };
  }

  /** While the store cannot be read, the last rules hold until they expire. */
  private currentRules(): Silencer["rules"] {
    if (performance.now() - this.readAt > RULES_AGE_MS) {
      this.readAt = performance.now();
      this.reading.attempt(() => {
        this.rules = ignoreRules(this.store).map((rule) => ({ rule, matcher: new ScopeMatcher(rule) }));
      });
    }
    const now = Date.now();
    return this.rules.filter(({ rule: { expires = Number.POSITIVE_INFINITY } }) => expires > now);
  }

  private isFalseAlarm(id: string): boolean {
    return this.ask(() => this.store.index.markOf(id) === "false-alarm");
  }

  private isStoredOpen(id: string): boolean {
    return this.ask(() => (this.store.incident(id)?.incident.state ?? "closed") !== "closed");
  }

  private ask(question: () => boolean): boolean {
    try {
      return question();
    } catch (error) {
      this.reading.failed(error);
      return false;
    }
  }

  private save({ waits }: { waits: boolean }): void {
    if (this.unsaved.size === 0) return;
    const count = (): void => countHidden(this.store, this.unsaved);
    if (this.saving.attempt(waits ? count : () => this.store.database.withoutWaiting(count))) this.unsaved.clear();
  }
}

function without(incident: Incident, silenced: ReadonlySet<IncidentSource>): Incident {
  const sources = incident.sources.filter((source) => !silenced.has(source));
  return { ...incident, sources, sourceCount: Math.max(1, incident.sourceCount - silenced.size) };
}
