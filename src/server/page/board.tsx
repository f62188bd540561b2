import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import type { Timeline } from "../api.ts";
import { dateOf } from "./format.ts";
import { IncidentDetail } from "./incident.tsx";
import { IncidentRow } from "./incident-list.tsx";
import { Card, Empty, More } from "./parts.tsx";
import { TrafficCard } from "./traffic-card.tsx";

const NOTHING_FOUND = {
  most: ["No incidents", "Nothing in the traffic that was judged looked like an attack."],
  lossy: ["Some traffic was lost", "What was lost could hide an attack. None showed in the rest."],
  little: ["Much was not judged", "The traffic that Weir did not look at could hide an attack."],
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
  /** The incident that the operator chose. */
  readonly chosen?: string;
  readonly onChoose: (id?: string) => void;
  /** Told which incident is shown, chosen or not. */
  readonly onShown?: (id?: string) => void;
  /** Says why an empty list does not mean that nothing was found. */
  readonly unlisted?: string;
  readonly chartTools?: ComponentChildren;
  readonly listTools?: ComponentChildren;
  readonly onLimit?: (limit: number) => void;
}

/** Traffic with its incidents marked, their list, and the chosen one: beside the list or, on a phone, within it. */
export function Board({ timeline, chosen, onChoose, onShown, unlisted, chartTools, listTools, onLimit }: BoardProps) {
  const { traffic, incidents: listed, incidentCount, coverage, marks = [], selected: kept } = timeline;
  const list = useRef<HTMLUListElement>(null);
  const wide = useWide();
  // A new incident must not take the place of the one being read, nor move an Unblock button under the pointer.
  const read = useRef<string | undefined>(undefined);
  const wanted = chosen ?? (wide ? read.current : undefined);
  const isKept = kept !== undefined && kept.id === wanted && !listed.some(({ id }) => id === wanted);
  const incidents = isKept && (chosen !== undefined || listed.length < incidentCount) ? [...listed, kept] : listed;
  const selected =
    incidents.find(({ id }) => id === wanted) ?? (wide && chosen === undefined ? incidents[0] : undefined);
  read.current = selected?.id;
  useEffect(() => onShown?.(selected?.id), [selected?.id]);
  useEffect(() => {
    if (chosen !== undefined) list.current?.querySelector("[aria-expanded=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosen, selected?.id]);

  const detail = selected && <IncidentDetail key={selected.id} incident={selected} />;
  const [verdict, why] = NOTHING_FOUND[coverage];
  const [title, explanation] =
    unlisted && coverage === "most" ? ["No incidents in this period", unlisted] : [verdict, `${why} ${unlisted ?? ""}`];
  return (
    <>
      <TrafficCard
        traffic={traffic}
        marks={[...incidents, ...marks]}
        selected={selected?.id}
        onSelect={onChoose}
        tools={chartTools}
      />
      <Card title="Incidents" note={formatCount(incidentCount)} tools={listTools}>
        {incidents.length === 0 ? (
          <Empty title={title}>{explanation}</Empty>
        ) : (
          <div class="split">
            <ul class="incidents" ref={list}>
              {incidents.map((incident) => (
                <li key={incident.id}>
                  <button
                    type="button"
                    aria-expanded={incident === selected}
                    tabIndex={wide && selected && incident !== selected ? -1 : 0}
                    onClick={() => onChoose(wide || incident !== selected ? incident.id : undefined)}
                    onKeyDown={moveAlongRows}
                  >
                    <IncidentRow incident={incident} day={dateOf(traffic.to - 1)} />
                  </button>
                  {!wide && incident === selected && detail}
                </li>
              ))}
            </ul>
            {wide && detail}
          </div>
        )}
        <More shown={listed.length} count={incidentCount} onLimit={onLimit} />
      </Card>
    </>
  );
}
