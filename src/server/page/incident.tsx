import { useContext } from "preact/hooks";
import { countOf } from "../../core/format-count.ts";
import type { IncidentView, SourceView } from "../api.ts";
import { Changes } from "./changes.ts";
import { Evidence } from "./evidence.tsx";
import { momentOf, percentOf } from "./format.ts";
import { Address, incidentLink } from "./links.tsx";
import { Badge, Meter, Reasons, Snippet } from "./parts.tsx";
import { useHeld, usePointed, useSteadyRows } from "./steady.ts";
import { UnblockButton } from "./unblock-button.tsx";
import { IncidentUpstream } from "./upstream.tsx";
import { Verdict } from "./verdict.tsx";

export function IncidentBadges({ incident: { state, blocking, mark } }: { incident: IncidentView }) {
  return (
    <span class="badges">
      {state === "open" && <Badge tone="danger">Open</Badge>}
      {state === "unfinished" && <Badge tone="warning">Unfinished</Badge>}
      {blocking === "blocked" && <Badge tone="good">Blocked</Badge>}
      {blocking === "partly" && <Badge tone="good">Partly blocked</Badge>}
      {blocking === "would" && <Badge>Would block</Badge>}
      {mark && <Badge>{mark === "attack" ? "Confirmed" : "False alarm"}</Badge>}
    </span>
  );
}

function Source({ source: { address, share, owner, outcome, grounds, blockedAs } }: { source: SourceView }) {
  return (
    <li>
      <Address range={address} />
      <span class="share">
        <Meter share={share} /> {percentOf(share)}
      </span>
      <span class="outcome">
        {owner && `${owner}. `}
        {grounds ? `${outcome}: ${grounds}` : outcome}
        {blockedAs && <UnblockButton address={blockedAs} named={blockedAs !== address} />}
      </span>
    </li>
  );
}

/** `alone` is for the incident's own page. While the pointer is on the sources, nothing above or among them moves. */
export function IncidentDetail({ incident, alone = false }: { incident: IncidentView; alone?: boolean }) {
  const [pointed, pointing] = usePointed();
  const { id, kind, target, targetRange, names, start, rate, score, size, reasons, filter, seenBy, model } = useHeld(
    incident,
    pointed,
  );
  const sources = useSteadyRows(incident.sources, ({ address }) => address, pointed);
  const stored = useContext(Changes) !== undefined;
  return (
    <article class="detail" aria-label={`${kind} ${incident.relation} ${target}`}>
      <header>
        <h3>
          {kind} <span>{incident.relation}</span> <Address range={targetRange} text={target} />
        </h3>
        {alone && <IncidentBadges incident={incident} />}
        {stored && !alone && (
          <a class="button" href={incidentLink(id)}>
            Details
          </a>
        )}
      </header>
      <p class="muted">{size}</p>
      <dl class="facts">
        {[
          ["Started (UTC)", momentOf(start)],
          ["Packets/s", rate],
          ["Score", score],
          seenBy.length > 0 ? ["Seen by", seenBy.join(", ")] : ["Model", model],
          ...(alone ? [["Id", id]] : []),
          ...(names.length > 0 ? [["Names", names.join(", ")]] : []),
        ].map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Verdict incident={incident} />
      <h4>Why</h4>
      <Reasons reasons={reasons} />
      {filter && (
        <>
          <h4>
            Suggested filter <small>Weir never applies it</small>
          </h4>
          <Snippet label="nftables" text={filter.nftables} />
          {filter.nftablesFragments && <Snippet label="Fragments" text={filter.nftablesFragments} />}
          <Snippet label="BPF" text={filter.bpf} />
        </>
      )}
      <h4>
        Top sources{" "}
        <small>{[countOf(incident.sourceCount, "source"), incident.blockNote].filter(Boolean).join(", ")}</small>
      </h4>
      <ul class="sources" {...pointing}>
        {sources.map(({ key, row, gone }) => (
          <Source
            key={key}
            source={
              gone ? { ...row, outcome: "No longer among the busiest", grounds: undefined, blockedAs: undefined } : row
            }
          />
        ))}
      </ul>
      <IncidentUpstream incident={incident} />
      <Evidence key={id} incident={incident} />
    </article>
  );
}
