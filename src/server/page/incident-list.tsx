import { countOf } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { IncidentList, IncidentView } from "../api.ts";
import { clockOf, dateOf } from "./format.ts";
import { IncidentBadges } from "./incident.tsx";
import { incidentLink } from "./links.tsx";
import { More } from "./parts.tsx";

/** The date is left out if it is `day`. */
export function IncidentRow({ incident, day }: { incident: IncidentView; day?: string }) {
  const { kind, target, names, start, end, sources, sourceCount, seenBy } = incident;
  const from = sourceCount > 1 ? countOf(sourceCount, "source") : sources[0].address;
  const where = seenBy.length > 1 ? countOf(seenBy.length, "sensor") : seenBy[0];
  return (
    <>
      <strong>{kind}</strong>
      <IncidentBadges incident={incident} />
      <time>
        {dateOf(start) !== day && `${dateOf(start)} `}
        {clockOf(start)}
      </time>
      <span class="muted">
        {[`${from} → ${target}`, names[0], formatDuration((end - start) / 1000), where].filter(Boolean).join(" · ")}
      </span>
    </>
  );
}

/** Each row leads to its incident's page. */
export function IncidentLinks({
  list: { incidents, count },
  onLimit,
}: {
  list: IncidentList;
  onLimit: (limit: number) => void;
}) {
  return (
    <>
      <ul class="incidents found">
        {incidents.map((incident) => (
          <li key={incident.id}>
            <a href={incidentLink(incident.id)}>
              <IncidentRow incident={incident} />
            </a>
          </li>
        ))}
      </ul>
      <More shown={incidents.length} count={count} onLimit={onLimit} />
    </>
  );
}
