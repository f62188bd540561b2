import { useEffect, useState } from "preact/hooks";
import { countOf, formatCount } from "../../core/format-count.ts";
import type { Overview, OverviewQuery } from "../api.ts";
import { BlockToast, useBlockChanges } from "./block-toast.tsx";
import { BlocksView } from "./blocks-view.tsx";
import { CaptureView } from "./capture-view.tsx";
import { type Polled, usePolled } from "./client.ts";
import { OverviewView } from "./overview-view.tsx";
import { Badge, Fault } from "./parts.tsx";
import { UrlsView } from "./urls-view.tsx";

const VIEWS = { overview: "Overview", blocks: "Blocks", capture: "Capture", urls: "URLs" };

function Liveness({ answer, fault }: Polled<Overview>) {
  if (fault) return <Badge tone="danger">Not updating</Badge>;
  if (!answer) return null;
  return answer.data?.runningCount ? <Badge tone="good">Live</Badge> : <Badge>No detector</Badge>;
}

export function App({ hash }: { hash: string }) {
  const view = Object.hasOwn(VIEWS, hash) ? hash : "overview";
  const [query, setQuery] = useState<OverviewQuery>({ span: 900, limit: 50 });
  const polled = usePolled<Overview>("overview", { ...query });
  const changes = useBlockChanges();
  const unblock = (address: string): unknown => changes.change("remove", address);
  const { answer: overview, fault } = polled;
  const { openCount = 0, blockCount = 0 } = overview?.data ?? {};
  useEffect(polled.refresh, [changes.outcome]);
  useEffect(() => {
    document.title = openCount > 0 ? `(${openCount}) Weir` : "Weir";
  }, [openCount]);

  return (
    <>
      <header class="top">
        <h1>
          <img src="/icon.svg" alt="" /> Weir
        </h1>
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([name, title]) => (
            <a key={name} href={`#${name}`} aria-current={name === view ? "page" : undefined}>
              {title} {name === "blocks" && blockCount > 0 && <small>{formatCount(blockCount)}</small>}
            </a>
          ))}
        </nav>
        <span role="status">
          <Liveness {...polled} />
          <span class="unseen">{countOf(openCount, "open incident")}</span>
        </span>
      </header>
      <main tabIndex={-1}>
        <Fault lead="No live data" fault={fault} />
        {view === "overview" && overview && (
          <OverviewView overview={overview} query={query} onQuery={setQuery} onUnblock={unblock} />
        )}
        {view === "blocks" && <BlocksView onUnblock={unblock} lastChange={changes.outcome} />}
        {/* Hidden but kept, so that an upload goes on and results stay. */}
        <div class="view" hidden={view !== "capture"}>
          <CaptureView mostBytes={overview?.uploadBytes ?? Number.POSITIVE_INFINITY} />
        </div>
        <div class="view" hidden={view !== "urls"}>
          <UrlsView />
        </div>
      </main>
      <BlockToast {...changes} />
    </>
  );
}
