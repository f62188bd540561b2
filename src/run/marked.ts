import { Network } from "../core/address.ts";
import type { Excuse } from "../detectors/detector-settings.ts";
import { familyOf, mayBeOneHost } from "../detectors/excuses.ts";
import { kindOf } from "../detectors/list.ts";
import { Home } from "../incidents/direction.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Peak } from "../incidents/peaks.ts";
import { findIncidents } from "../respond/search/find-incidents.ts";
import { openStore, type Store } from "../respond/store/store.ts";

/** What one source, or with none a crowd, was found to do. The rate is of packets. */
export interface Doing extends Omit<Excuse, "mostPerSecond">, Pick<Incident, "kind" | "score"> {
  readonly perSecond?: number;
}

/** What a store's marks teach. */
export interface Marked {
  /** `needRules` are further false alarms, which only an ignore rule can hide without hiding much else. */
  readonly counts: { readonly falseAlarms: number; readonly attacks: number; readonly needRules: number };
  readonly ordinary: readonly Doing[];
  hidesAttack(excuse: Excuse): boolean;
}

/** An incident of the first release has no peaks, so its mean stands in. */
function meanOf({ kind, sources: [busiest], events, packetsPerSecond }: Incident): Peak {
  const crowd = !busiest.takesPart;
  return { kind, crowd, perSecond: events === undefined ? packetsPerSecond * (crowd ? 1 : busiest.share) : undefined };
}

function doingsOf(store: Store, incident: Incident): Doing[] {
  const { id, score, target, peaks = [meanOf(incident)] } = incident;
  const culprits = store.index.culpritsOf(id);
  return peaks.flatMap(({ kind, crowd, perSecond }) => {
    const family = familyOf({ kind, family: kindOf(kind)?.family });
    return (crowd ? [undefined] : culprits).map((source) => ({ kind, score, family, source, target, perSecond }));
  });
}

/**
 * An excuse knows a source, a target and a family of kinds. That of one domain would cover all that its host does through
 * the same resolver or proxy, and that of a list's entry all the others.
 */
function needsRule({ kind, names, service }: Incident): boolean {
  const { affectsSource, concernsBothEnds } = kindOf(kind) ?? {};
  return Boolean(concernsBothEnds || (affectsSource && (names || service === "dns")));
}

export async function readMarked(path: string, networks?: readonly Network[]): Promise<Marked> {
  const [store, home] = [await openStore(path), new Home(networks)];
  try {
    const [falseAlarms, attacks] = ["false-alarm", "attack"].map((mark) =>
      findIncidents(store, { mark })
        .incidents.map(({ incident }) => incident)
        .filter(({ kind, sources, target }) =>
          home.holds(Network.parse(kindOf(kind)?.affectsSource ? sources[0].address : target)),
        ),
    );
    const hostile = new Map<string, Doing[]>();
    const keyOf = ({ family, source }: Excuse): string => `${family} ${source}`;
    for (const doing of attacks.flatMap((incident) => doingsOf(store, incident))) {
      hostile.set(keyOf(doing), [...(hostile.get(keyOf(doing)) ?? []), doing]);
    }
    const excusable = falseAlarms.filter((incident) => !needsRule(incident));
    return {
      counts: {
        falseAlarms: excusable.length,
        attacks: attacks.length,
        needRules: falseAlarms.length - excusable.length,
      },
      ordinary: excusable.flatMap((incident) => doingsOf(store, incident)),
      hidesAttack: (excuse) =>
        (hostile.get(keyOf(excuse)) ?? []).some(
          ({ target, perSecond = 0 }) =>
            mayBeOneHost(Network.parse(target), Network.parse(excuse.target)) &&
            perSecond <= (excuse.mostPerSecond ?? perSecond),
        ),
    };
  } finally {
    store.close();
  }
}
