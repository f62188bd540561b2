import { countOf, formatCount } from "../../core/format-count.ts";
import type { DetectorView, Overview, OverviewQuery, StoreSummary } from "../api.ts";
import { Board } from "./board.tsx";
import { metric, momentOf } from "./format.ts";
import type { Unblock } from "./incident.tsx";
import { Badge, Card, Choice, Figures, More, Snippet } from "./parts.tsx";

const SPANS = [
  ["5m", 300],
  ["15m", 900],
  ["1h", 3600],
  ["24h", 86_400],
  ["7d", 604_800],
  ["All", undefined],
] as const;
const STATES = {
  running: ["Running", "good"],
  silent: ["Not responding", "danger"],
  stopped: ["Stopped", "plain"],
} as const;

function Welcome({ storePath }: { storePath: string }) {
  const quoted = /^[\w./-]+$/.test(storePath) ? storePath : `'${storePath.replaceAll("'", "'\\''")}'`;
  return (
    <section class="card welcome">
      <h2>No live data yet</h2>
      <p>
        The console shows what a detector writes to <code>{storePath}</code>. Start one, and this page fills in by
        itself:
      </p>
      <Snippet label="Shell" text={`sudo weir detect -i any --store ${quoted}`} />
      <p>
        Run the console as the same user, or as one who may write to that file and its folder. For a store elsewhere,
        give it <code>--store</code> or <code>--config</code>.
      </p>
      <p class="actions">
        <a class="button primary" href="#capture">
          Judge a capture
        </a>
        <a class="button" href="#urls">
          Check URLs
        </a>
      </p>
    </section>
  );
}

function Detector({ detector: { name, role, state, updated, packets, warnings } }: { detector: DetectorView }) {
  const [words, tone] = STATES[state];
  const facts = [role, packets !== undefined && `${metric(packets)} packets`];
  return (
    <li>
      <strong>{name}</strong>
      <Badge tone={tone}>{words}</Badge>
      <span class="muted">
        {[...facts, state !== "running" && `last heard ${momentOf(updated)}`].filter(Boolean).join(" · ")}
      </span>
      {warnings.length > 0 && <span class="warning">{warnings.join("; ")}</span>}
    </li>
  );
}

function Summary({ summary }: { summary: StoreSummary }) {
  const { current, openCount, storedCount, blockCount, runningCount, detectors } = summary;
  const troubled = detectors.some(({ state, warnings }) => state === "silent" || (state === "running" && warnings[0]));
  const health = troubled ? "Some need attention" : runningCount > 0 ? "Keeping up" : "Showing stored records";
  return (
    <Figures
      figures={[
        current
          ? ["Traffic now", metric(current.bitsPerSecond, "bit/s"), `${metric(current.packetsPerSecond)} packets/s`]
          : ["Traffic now", "–", "Nothing is being watched"],
        [
          "Open incidents",
          formatCount(openCount),
          `${formatCount(storedCount)} on record`,
          openCount ? "danger" : "plain",
        ],
        ["Blocks", formatCount(blockCount), "In force now"],
        ["Detectors running", formatCount(runningCount), health, troubled ? "warning" : "plain"],
      ]}
    />
  );
}

interface OverviewProps {
  readonly overview: Overview;
  readonly query: OverviewQuery;
  readonly onQuery: (query: OverviewQuery) => void;
  readonly onUnblock: Unblock;
}

export function OverviewView({ overview: { storePath, data }, query, onQuery, onUnblock }: OverviewProps) {
  if (!data) return <Welcome storePath={storePath} />;
  const { span, until, limit } = query;
  const move = (spans: number): void => {
    const end = Math.max(1, (until ?? data.traffic.to) + spans * (span ?? 0) * 1000);
    onQuery({ span, limit, until: end < data.latest ? end : undefined });
  };
  const elsewhere = data.storedCount - data.incidentCount;
  return (
    <>
      <Summary summary={data} />
      <Board
        timeline={data}
        onUnblock={onUnblock}
        onLimit={(limit) => onQuery({ ...query, limit })}
        chartTools={
          <>
            <Choice<number | undefined>
              label="Period"
              options={SPANS}
              value={span}
              onChoose={(span) => onQuery({ span, limit })}
            />
            <fieldset class="choice" aria-label="Move in time">
              <button type="button" aria-label="Earlier" aria-disabled={!span} onClick={() => move(-1)}>
                ‹
              </button>
              <button type="button" aria-label="Later" aria-disabled={!until} onClick={() => until && move(1)}>
                ›
              </button>
            </fieldset>
          </>
        }
        listTools={
          elsewhere > 0 && (
            <button type="button" onClick={() => onQuery({ limit })}>
              Show {countOf(elsewhere, "other")}
            </button>
          )
        }
      />
      {data.detectorCount > 0 && (
        <Card
          title="Detectors"
          note={`${formatCount(data.runningCount)} of ${formatCount(data.detectorCount)} running`}
        >
          <ul class="detectors">
            {data.detectors.map((detector) => (
              <Detector key={`${detector.name} ${detector.role}`} detector={detector} />
            ))}
          </ul>
          <More shown={data.detectors.length} count={data.detectorCount} />
        </Card>
      )}
    </>
  );
}
