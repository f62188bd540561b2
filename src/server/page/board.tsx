import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { countOf, formatCount } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { IncidentView, Timeline } from "../api.ts";
import { Chart, type Unit } from "./chart.tsx";
import { clockOf, dateOf } from "./format.ts";
import { IncidentBadges, IncidentDetail, type Unblock } from "./incident.tsx";
import { Card, Choice, Empty, More } from "./parts.tsx";

const UNITS = [
  ["Packets/s", "packetsPerSecond"],
  ["Bits/s", "bitsPerSecond"],
] as const;
const NOTHING_FOUND = {
  most: ["No incidents", "Nothing in the traffic that was judged looked like an attack."],
  little: ["Much was not judged", "An attack could be among the traffic that Weir did not look at."],
  none: ["Nothing was judged", "No traffic has come that Weir can look at."],
};
const WIDE = matchMedia("(min-width: 56rem)");

function useWide(): boolean {
  const [wide, setWide] = useState(WIDE.matches);
  useEffect(() => {
    const update = (): void => setWide(WIDE.matches);
    WIDE.addEventListener("change", update);
    return () => WIDE.removeEventListener("change", update);
  }, []);
  return wide;
}

function Row({ incident, day }: { incident: IncidentView; day: string }) {
  const { kind, target, start, end, sourceCount, seenBy } = incident;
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
        {[target, countOf(sourceCount, "source"), formatDuration((end - start) / 1000), where]
          .filter(Boolean)
          .join(" · ")}
      </span>
    </>
  );
}

function moveAlongRows(event: KeyboardEvent): void {
  const row = (event.currentTarget as HTMLElement).closest("li");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const button = next?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
}

interface BoardProps {
  readonly timeline: Timeline;
  readonly chartTools?: ComponentChildren;
  readonly listTools?: ComponentChildren;
  readonly onUnblock?: Unblock;
  readonly onLimit?: (limit: number) => void;
}

/** Traffic with its incidents marked, their list, and the chosen one: beside the list or, on a phone, within it. */
export function Board({ timeline, chartTools, listTools, onUnblock, onLimit }: BoardProps) {
  const { traffic, incidents, incidentCount, coverage } = timeline;
  const [unit, setUnit] = useState<Unit>("packetsPerSecond");
  const [chosen, setChosen] = useState<string>();
  const list = useRef<HTMLUListElement>(null);
  const wide = useWide();
  const selected = incidents.find(({ id }) => id === chosen) ?? (wide ? incidents[0] : undefined);
  // A new incident must not take the place of the one being read, nor move an Unblock button under the pointer.
  useEffect(() => setChosen(selected?.id), [selected?.id]);

  const [firstDay, day] = [dateOf(traffic.from), dateOf(traffic.to - 1)];
  const detail = selected && <IncidentDetail key={selected.id} incident={selected} onUnblock={onUnblock} />;
  const reveal = (id: string): void => {
    setChosen(id);
    list.current?.children[incidents.findIndex((incident) => incident.id === id)].scrollIntoView({ block: "nearest" });
  };
  return (
    <>
      {traffic.to > traffic.from && (
        <Card
          title="Traffic"
          note={`${firstDay === day ? day : `${firstDay} to ${day}`} UTC · ${formatDuration(traffic.stepSeconds)} averages`}
          tools={
            <>
              <Choice<Unit> label="Unit" options={UNITS} value={unit} onChoose={setUnit} />
              {chartTools}
            </>
          }
        >
          <Chart traffic={traffic} unit={unit} incidents={incidents} selected={selected?.id} onSelect={reveal} />
        </Card>
      )}
      <Card title="Incidents" note={formatCount(incidentCount)} tools={listTools}>
        {incidents.length === 0 ? (
          <Empty title={NOTHING_FOUND[coverage][0]}>{NOTHING_FOUND[coverage][1]}</Empty>
        ) : (
          <div class="split">
            <ul class="incidents" ref={list}>
              {incidents.map((incident) => (
                <li key={incident.id}>
                  <button
                    type="button"
                    aria-expanded={incident === selected}
                    tabIndex={wide && incident !== selected ? -1 : 0}
                    onClick={() => setChosen(wide || incident !== selected ? incident.id : undefined)}
                    onKeyDown={moveAlongRows}
                  >
                    <Row incident={incident} day={day} />
                  </button>
                  {!wide && incident === selected && detail}
                </li>
              ))}
            </ul>
            {wide && detail}
          </div>
        )}
        <More shown={incidents.length} count={incidentCount} onLimit={onLimit} />
      </Card>
    </>
  );
}
