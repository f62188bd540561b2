import { useEffect, useState } from "preact/hooks";
import { countOf, formatCount } from "../../core/format-count.ts";
import type { Overview } from "../api.ts";
import { AddressView } from "./address-view.tsx";
import { BlocksView } from "./blocks-view.tsx";
import { CaptureView } from "./capture-view.tsx";
import { Changes, useChanges } from "./changes.ts";
import { type Polled, usePolled } from "./client.ts";
import { IncidentPageView } from "./incident-view.tsx";
import { OverviewView, overviewQuery } from "./overview-view.tsx";
import { Badge, Fault } from "./parts.tsx";
import type { Route } from "./route.ts";
import { RulesView } from "./rules-view.tsx";
import { SearchView } from "./search-view.tsx";
import { Toast } from "./toast.tsx";
import { UrlsView } from "./urls-view.tsx";
import { Warnings } from "./warnings.tsx";

const TABS = {
  overview: "Overview",
  incidents: "Incidents",
  blocks: "Blocks",
  rules: "Rules",
  capture: "Capture",
  urls: "URLs",
};
/** The views that are reached by a link, each with the tab that it belongs to. */
const SUBJECTS = { incident: "incidents", address: "incidents" };

function Liveness({ answer, fault }: Polled<Overview>) {
  if (fault) return <Badge tone="danger">Not updating</Badge>;
  if (!answer) return null;
  return answer.data?.runningCount ? <Badge tone="good">Live</Badge> : <Badge>No detector</Badge>;
}

export function App({ route }: { route: Route }) {
  const view = Object.hasOwn({ ...TABS, ...SUBJECTS }, route.view) ? route.view : "overview";
  const tab = SUBJECTS[view as keyof typeof SUBJECTS] ?? view;
  const [shown, setShown] = useState<string>();
  const polled = usePolled<Overview>(
    "overview",
    view === "overview" ? overviewQuery(route, shown) : { span: 60, limit: 1 },
  );
  const changes = useChanges();
  const { answer: overview, fault } = polled;
  const { openCount = 0, blockCount = 0, firewall } = overview?.data ?? {};
  // The other views ask for little, and that answer must not flash up as the overview.
  const [answered, setAnswered] = useState(view);
  useEffect(() => void (polled.stale || setAnswered(view)), [polled.stale, view]);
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
          {Object.entries(TABS).map(([name, title]) => (
            <a key={name} href={`#${name}`} aria-current={name === tab ? "page" : undefined}>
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
        {overview?.data && <Warnings summary={overview.data} />}
        <Changes.Provider value={changes}>
          {view === "overview" && answered === view && overview && (
            <OverviewView overview={overview} route={route} onShown={setShown} />
          )}
          {view === "incidents" && <SearchView {...route} />}
          {view === "incident" && <IncidentPageView key={route.query.id} {...route} />}
          {view === "address" && <AddressView key={route.query.address} {...route} />}
          {view === "blocks" && <BlocksView {...route} />}
          {view === "rules" && <RulesView />}
        </Changes.Provider>
        {/* Hidden but kept, so that an upload goes on and results stay. */}
        <div class="view" hidden={view !== "capture"}>
          <CaptureView mostBytes={overview?.uploadBytes ?? Number.POSITIVE_INFINITY} />
        </div>
        <div class="view" hidden={view !== "urls"}>
          <UrlsView />
        </div>
      </main>
      {changes.outcome && <Toast outcome={changes.outcome} firewall={firewall} onDismiss={changes.dismiss} />}
    </>
  );
}
