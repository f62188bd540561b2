import { countOf, formatCount } from "../../core/format-count.ts";
import type { IncidentView, SourceView } from "../api.ts";
import { momentOf, percentOf } from "./format.ts";
import { Badge, Meter, Reasons, Snippet } from "./parts.tsx";

export type Unblock = (address: string) => void;

export function IncidentBadges({ incident: { state, enforced, blockCount } }: { incident: IncidentView }) {
  return (
    <span class="badges">
      {state === "open" && <Badge tone="danger">Open</Badge>}
      {state === "unfinished" && <Badge tone="warning">Unfinished</Badge>}
      {enforced ? <Badge tone="good">Blocked</Badge> : blockCount > 0 && <Badge>Would block</Badge>}
    </span>
  );
}

/** The second half of a double click is ignored, since another block's button may have moved under it. */
export function UnblockButton({ address, onUnblock }: { address: string; onUnblock: Unblock }) {
  return (
    <button type="button" aria-label={`Unblock ${address}`} onClick={({ detail }) => detail < 2 && onUnblock(address)}>
      Unblock
    </button>
  );
}

function Source({ source, onUnblock }: { source: SourceView; onUnblock?: Unblock }) {
  const { address, share, outcome, grounds, blockedAs } = source;
  return (
    <li>
      <code>{address}</code>
      <span class="share">
        <Meter share={share} /> {percentOf(share)}
      </span>
      <span class="outcome">
        {grounds ? `${outcome}: ${grounds}` : outcome}
        {blockedAs && onUnblock && <UnblockButton address={blockedAs} onUnblock={onUnblock} />}
      </span>
    </li>
  );
}

export function IncidentDetail({ incident, onUnblock }: { incident: IncidentView; onUnblock?: Unblock }) {
  const { kind, target, start, rate, score, size, reasons, sources, sourceCount, filter, seenBy, model } = incident;
  const blocks =
    incident.blockCount > 0 && `, ${formatCount(incident.blockCount)} ${incident.enforced ? "blocked" : "to block"}`;
  return (
    <article class="detail" aria-label={`${kind} against ${target}`}>
      <h3>
        {kind} <span>against</span> <code>{target}</code>
      </h3>
      <p class="muted">{size}</p>
      <dl class="facts">
        {[
          ["Started (UTC)", momentOf(start)],
          ["Packets/s", rate],
          ["Score", score],
          seenBy.length > 0 ? ["Seen by", seenBy.join(", ")] : ["Model", model],
        ].map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <h4>Why</h4>
      <Reasons reasons={reasons} />
      {filter && (
        <>
          <h4>
            Suggested filter <small>Weir never applies it</small>
          </h4>
          <Snippet label="nftables" text={filter.nftables} />
          <Snippet label="BPF" text={filter.bpf} />
        </>
      )}
      <h4>
        Top sources{" "}
        <small>
          {countOf(sourceCount, "source")}
          {blocks}
        </small>
      </h4>
      <ul class="sources">
        {sources.map((source) => (
          <Source key={source.address} source={source} onUnblock={onUnblock} />
        ))}
      </ul>
    </article>
  );
}
