import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatDuration } from "../../core/time.ts";
import { Chart, type ChartProps, type Unit } from "./chart.tsx";
import { dateOf } from "./format.ts";
import { Card, Choice } from "./parts.tsx";

const UNITS = [
  ["Packets/s", "packetsPerSecond"],
  ["Bits/s", "bitsPerSecond"],
] as const;

export function TrafficCard({ tools, ...chart }: Omit<ChartProps, "unit"> & { tools?: ComponentChildren }) {
  const [unit, setUnit] = useState<Unit>("packetsPerSecond");
  const { from, to, stepSeconds } = chart.traffic;
  if (to <= from) return null;
  const [firstDay, day] = [dateOf(from), dateOf(to - 1)];
  return (
    <Card
      title="Traffic"
      note={`${firstDay === day ? day : `${firstDay} to ${day}`} UTC · ${formatDuration(stepSeconds)} averages`}
      tools={
        <>
          <Choice<Unit> label="Unit" options={UNITS} value={unit} onChoose={setUnit} />
          {tools}
        </>
      }
    >
      <Chart {...chart} unit={unit} />
    </Card>
  );
}
