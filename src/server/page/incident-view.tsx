import { formatCount } from "../../core/format-count.ts";
import type { IncidentPage } from "../api.ts";
import { BlockList } from "./blocks-view.tsx";
import { useStored } from "./changes.ts";
import { IncidentDetail } from "./incident.tsx";
import { Card, Fault, More } from "./parts.tsx";
import { goTo, type Route } from "./route.ts";
import { TrafficCard } from "./traffic-card.tsx";

/** One incident's own page: the traffic around it, every source of its latest report, and its blocks. */
export function IncidentPageView({ query }: Route) {
  const { answer, fault } = useStored<IncidentPage>("incident", query);
  if (!answer) return <Fault lead="Not found" fault={fault} />;
  const { incident, traffic, marks, blocks, count } = answer;
  return (
    <>
      <TrafficCard
        traffic={traffic}
        marks={[incident, ...marks]}
        selected={incident.id}
        onSelect={(id) => goTo("incident", { id })}
      />
      <div class="card">
        <IncidentDetail incident={incident} alone />
      </div>
      {count > 0 && (
        <Card title="Its blocks" note={formatCount(count)}>
          <BlockList blocks={blocks} />
          <More shown={blocks.length} count={count} />
        </Card>
      )}
    </>
  );
}
