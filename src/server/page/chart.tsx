import { useState } from "preact/hooks";
import { countOf } from "../../core/format-count.ts";
import type { ChartMark, TrafficSeries } from "../api.ts";
import { clockOf, dateOf, metric, momentOf } from "./format.ts";

export type Unit = "packetsPerSecond" | "bitsPerSecond";

const DAY = 86_400;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 1800, 3600, 7200, 14_400, 21_600, 43_200, DAY];
const MOST_TICKS = 7;
const MOST_LEVELS = 5;
/** The share of the chart's width that an incident's name needs. */
const NAME_WIDTH = 0.12;
const KEY_MOVES: Record<string, number | undefined> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));
const percent = (share: number): string => `${share * 100}%`;

/** Round values from zero up to the first one that is not below the peak. */
function levelsFor(peak: number): number[] {
  const least = Math.max(peak, 1) / MOST_LEVELS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 2.5, 5].find((digit) => digit * power >= least) ?? 10);
  return Array.from({ length: Math.ceil((MOST_LEVELS * least) / step) + 1 }, (_, index) => index * step);
}

function ticksFor({ from, to }: TrafficSeries): { time: number; label: string; minor: boolean }[] {
  const least = (to - from) / 1000 / MOST_TICKS;
  const seconds = TICK_SECONDS.find((step) => step >= least) ?? Math.ceil(least / DAY) * DAY;
  const [first, last] = [Math.ceil(from / 1000 / seconds), Math.floor(to / 1000 / seconds)];
  return Array.from({ length: last - first + 1 }, (_, index) => {
    const time = (first + index) * seconds * 1000;
    const label = seconds >= DAY ? dateOf(time) : clockOf(time).slice(0, seconds < 60 ? 8 : 5);
    return { time, label, minor: (first + index) % 2 === 1 };
  });
}

export interface ChartProps {
  readonly traffic: TrafficSeries;
  readonly unit: Unit;
  readonly marks: readonly (Omit<ChartMark, "count"> & { readonly count?: number })[];
  readonly selected?: string;
  readonly onSelect: (id: string) => void;
}

/** The drawing stretches to any size; its labels are laid over it as text, so that they do not. */
export function Chart({ traffic, unit, marks, selected, onSelect }: ChartProps) {
  const [pointed, setPointed] = useState<number>();
  const { from, to, stepSeconds, [unit]: values } = traffic;
  const last = values.length - 1;
  const levels = levelsFor(Math.max(...values));
  const top = levels[levels.length - 1];
  const across = (time: number): number => clamp((time - from) / (to - from), 0, 1);
  const timeOf = (index: number): number => from + index * stepSeconds * 1000;
  const middleOf = (index: number): number => across(timeOf(index + 0.5));
  const points = [[0, values[0]], ...values.map((value, index) => [middleOf(index), value]), [1, values[last]]];
  const line = points
    .map(([x, value]) => `${(x * 1000).toFixed(1)},${(100 - (value / top) * 100).toFixed(2)}`)
    .join(" ");
  const index = Math.min(pointed ?? last, last);
  const reading = `${metric(traffic.packetsPerSecond[index])} packets/s · ${metric(traffic.bitsPerSecond[index], "bit/s")}`;

  // An incident is stored before the traffic that showed it, so one that starts just past the end is shown too.
  const incidents = marks.filter(({ start, end }) => end >= from && start < to + (to - from) * NAME_WIDTH);
  const nameOf = ({ kind, count = 1 }: (typeof marks)[number]): string =>
    count > 1 ? countOf(count, "incident") : kind;
  const centres = incidents.map(({ start, end }) => (across(start) + across(end)) / 2);
  const isAlone = (at: number): boolean =>
    centres.every((x, other) => other === at || Math.abs(x - centres[at]) > NAME_WIDTH);

  const followPointer = (event: PointerEvent): void => {
    const { left, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    setPointed(clamp(Math.floor((((event.clientX - left) / width) * (to - from)) / 1000 / stepSeconds), 0, last));
  };
  const followKey = (event: KeyboardEvent): void => {
    const move = KEY_MOVES[event.key];
    if (move === undefined) return;
    event.preventDefault();
    setPointed(clamp(index + move, 0, last));
  };

  return (
    <div class="chart">
      {levels.map((level) => (
        <div key={level} class="level" style={{ bottom: percent(level / top) }} aria-hidden="true">
          <span>{metric(level)}</span>
        </div>
      ))}
      {ticksFor(traffic).map(({ time, label, minor }) => (
        <span
          key={time}
          class={minor ? "tick minor" : "tick"}
          style={{ left: percent(across(time)) }}
          aria-hidden="true"
        >
          {label}
        </span>
      ))}
      {incidents.map(({ id, start, end }, at) => (
        <div
          key={id}
          class={id === selected ? "band selected" : "band"}
          style={{ left: percent(across(start)), width: percent(across(end) - across(start)) }}
        >
          {(id === selected || isAlone(at)) && (
            <b class={centres[at] > 1 - NAME_WIDTH / 2 ? "late" : undefined}>{nameOf(incidents[at])}</b>
          )}
          {/* The list of incidents is the way in by keyboard. */}
          <button
            type="button"
            tabIndex={-1}
            aria-label={`${nameOf(incidents[at])} at ${momentOf(start)}`}
            title={nameOf(incidents[at])}
            onClick={() => onSelect(id)}
          />
        </div>
      ))}
      <div
        class="plot"
        role="slider"
        tabIndex={0}
        aria-label="Traffic over time"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={`${momentOf(timeOf(index))}: ${reading}`}
        onPointerMove={followPointer}
        onPointerDown={followPointer}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}
        onKeyDown={followKey}
        onBlur={() => setPointed(undefined)}
      >
        <svg viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0,100 ${line} 1000,100`} />
          <polyline points={line} />
        </svg>
        {pointed !== undefined && (
          <div class={middleOf(index) > 0.5 ? "cursor flipped" : "cursor"} style={{ left: percent(middleOf(index)) }}>
            <i style={{ bottom: percent(values[index] / top) }} />
            <p>
              <small>{momentOf(timeOf(index))}</small>
              {reading.split(" · ").map((part) => (
                <span key={part}>{part}</span>
              ))}
            </p>
          </div>
        )}
      </div>
    </div>
  );
}
