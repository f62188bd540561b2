import { countOf, formatCount } from "../../core/format-count.ts";
import { shellWord } from "../../core/shell-word.ts";
import { formatDuration } from "../../core/time.ts";
import type { DetectorView, Overview, StoreSummary } from "../api.ts";
import { Board } from "./board.tsx";
import { metric, momentOf } from "./format.ts";
import { Badge, Card, Choice, Figures, More, Snippet } from "./parts.tsx";
import { goTo, type Query, type Route } from "./route.ts";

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
  return (
    <section class="card welcome">
      <h2>No live data yet</h2>
      <p>
        The console shows what a detector writes to <code>{storePath}</code>. Start one, and this page fills in by
        itself:
      </p>
      <Snippet label="Shell" text={`sudo weir detect -i any --store ${shellWord(storePath)}`} />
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
  const { current, delaySeconds, openCount, storedCount, blockCount, runningCount, detectors } = summary;
  const troubled = detectors.some(({ state, warnings }) => state === "silent" || (state === "running" && warnings[0]));
  const health = troubled ? "Some need attention" : runningCount > 0 ? "Keeping up" : "Showing stored records";
  const age = delaySeconds > 2 ? `, as of ${formatDuration(delaySeconds)} ago` : "";
  return (
    <Figures
      figures={[
        current
          ? [
              "Traffic now",
              metric(current.bitsPerSecond, "bit/s"),
              `${metric(current.packetsPerSecond)} packets/s${age}`,
            ]
          : ["Traffic now", "–", runningCount > 0 ? "These logs count no packets" : "Nothing is being watched"],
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

/** What to ask the server for. The incident that is `shown` is kept too, but only a chosen one moves the chart. */
export function overviewQuery({ query: { span = "auto", until, limit, incident } }: Route, shown?: string): Query {
  return { span: span === "all" ? undefined : span, until, limit, incident: incident ?? shown, focus: incident && 1 };
}

function explainEmpty({ storedCount, ruleCount }: StoreSummary): string | undefined {
  if (storedCount > 0) return `The store holds ${countOf(storedCount, "incident")} from other times.`;
  return ruleCount > 0 ? "Ignore rules may have hidden some; see Rules." : undefined;
}

interface OverviewProps {
  readonly overview: Overview;
  readonly route: Route;
  readonly onShown: (id?: string) => void;
}

export function OverviewView({ overview: { storePath, data }, route: { query }, onShown }: OverviewProps) {
  if (!data) return <Welcome storePath={storePath} />;
  const [{ until, limit, incident }, { span, traffic }] = [query, data];
  const show = (span?: number, until?: number): void => goTo("overview", { span: span ?? "all", until, limit });
  const isLatest = traffic.to >= data.latest;
  const move = (spans: number): void => {
    if (span === undefined) return;
    const end = Math.max(1, (incident || !until ? traffic.to : Number(until)) + spans * span * 1000);
    show(span, end < data.latest ? end : undefined);
  };
  const elsewhere = data.storedCount - data.incidentCount;
  return (
    <>
      <Summary summary={data} />
      <Board
        timeline={data}
        chosen={incident}
        onChoose={(id) => id === incident || goTo("overview", { ...query, incident: id })}
        onShown={onShown}
        unlisted={explainEmpty(data)}
        onLimit={(limit) => goTo("overview", { ...query, limit }, { replace: true })}
        chartTools={
          <>
            <Choice<number | undefined> label="Period" options={SPANS} value={span} onChoose={show} />
            <fieldset class="choice" aria-label="Move in time">
              <button type="button" aria-label="Earlier" aria-disabled={!span} onClick={() => move(-1)}>
                ‹
              </button>
              <button
                type="button"
                aria-label="Later"
                aria-disabled={!span || isLatest}
                onClick={() => isLatest || move(1)}
              >
                ›
              </button>
            </fieldset>
          </>
        }
        listTools={
          elsewhere > 0 && (
            <button type="button" onClick={() => show()}>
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
