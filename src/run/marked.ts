import { Network } from "../core/address.ts";
import type { Exemption } from "../detectors/detector-settings.ts";
import { familyOf, mayBeOneHost } from "../detectors/exemptions.ts";
import { kindOf } from "../detectors/list.ts";
import { Home } from "../incidents/direction.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Peak } from "../incidents/peaks.ts";
import { findIncidents } from "../respond/search/find-incidents.ts";
import { openStore, type Store } from "../respond/store/store.ts";

/** What one source, or with none a crowd, was found to do. The rate is of packets. */
export interface Activity extends Omit<Exemption, "mostPerSecond">, Pick<Incident, "kind" | "score"> {
  readonly perSecond?: number;
}

/** What a store's marks teach. */
export interface Marked {
  /** `needRules` are further false alarms, which only an ignore rule can hide without hiding much else. */
  readonly counts: { readonly falseAlarms: number; readonly attacks: number; readonly needRules: number };
  readonly ordinary: readonly Activity[];
  hidesAttack(exemption: Exemption): boolean;
}

/** An incident of the first release has no peaks, so its mean stands in. */
function meanOf({ kind, sources: [busiest], events, packetsPerSecond }: Incident): Peak {
  const crowd = !busiest.takesPart;
  return { kind, crowd, perSecond: events === undefined ? packetsPerSecond * (crowd ? 1 : busiest.share) : undefined };
}

function activitiesOf(store: Store, incident: Incident): Activity[] {
  const { id, score, target, peaks = [meanOf(incident)] } = incident;
  const culprits = store.index.culpritsOf(id);
  return peaks.flatMap(({ kind, crowd, perSecond }) => {
    const family = familyOf({ kind, family: kindOf(kind)?.family });
    return (crowd ? [undefined] : culprits).map((source) => ({ kind, score, family, source, target, perSecond }));
  });
}

/**
 * An exemption knows a source, a target and a family of kinds. That of one domain would cover all that its host does through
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
    const hostile = new Map<string, Activity[]>();
    const keyOf = ({ family, source }: Exemption): string => `${family} ${source}`;
    for (const activity of attacks.flatMap((incident) => activitiesOf(store, incident))) {
      const alike = hostile.get(keyOf(activity)) ?? [];
      alike.push(activity);
      hostile.set(keyOf(activity), alike);
    }
    const exemptible = falseAlarms.filter((incident) => !needsRule(incident));
    return {
      counts: {
        falseAlarms: exemptible.length,
        attacks: attacks.length,
        needRules: falseAlarms.length - exemptible.length,
      },
      ordinary: exemptible.flatMap((incident) => activitiesOf(store, incident)),
      hidesAttack: (exemption) =>
        (hostile.get(keyOf(exemption)) ?? []).some(
          ({ target, perSecond = 0 }) =>
            mayBeOneHost(Network.parse(target), Network.parse(exemption.target)) &&
            perSecond <= (exemption.mostPerSecond ?? perSecond),
        ),
    };
  } finally {
    store.close();
  }
}
