import { useState } from "preact/hooks";
import type { ListedAnnouncement } from "../../respond/upstream/manage-upstream.ts";
import type { IncidentView } from "../api.ts";
import { useStored } from "./changes.ts";
import { call } from "./client.ts";
import { momentOf } from "./format.ts";
import { Address, incidentLink } from "./links.tsx";
import { Card, Fault, Reasons } from "./parts.tsx";
import { usePointed, useSteadyRows } from "./steady.ts";

const STATES = {
  announced: "Announced",
  waiting: "Waiting for a BGP session",
  withdrawn: "Withdrawn",
  expired: "Expired",
};

/** A button withdraws all the rules of its incident, since one for a flood's fragments is of no use alone. */
function RuleList({ rules }: { rules: readonly ListedAnnouncement[] }) {
  const [pointed, pointing] = usePointed();
  const [fault, setFault] = useState<string>();
  const rows = useSteadyRows(rules, ({ incidentId, description }) => `${incidentId} ${description}`, pointed);
  const withdraw = (subject: string): Promise<void> =>
    call("POST", "upstream/withdraw", { query: { subject } }).then(
      () => setFault(undefined),
      ({ message }: Error) => setFault(message),
    );
  return (
    <>
      <Fault lead="Not withdrawn" fault={fault} />
      <ul class="blocks" {...pointing}>
        {rows.map(({ key, gone, row: { rule, description, incidentId, origin, state, expires } }) => {
          const inForce = !gone && (state === "announced" || state === "waiting");
          return (
            <li key={key} class={inForce ? undefined : "muted"}>
              <Address range={rule.destination} />
              <span class="reason">
                {incidentId ? <a href={incidentLink(incidentId)}>{description}</a> : description}
                <small>
                  From {origin}
                  {inForce && `, until ${momentOf(expires)} UTC`}
                </small>
              </span>
              <span class="left">{gone ? "Ended" : STATES[state]}</span>
              {inForce && (
                <button
                  type="button"
                  aria-label={`Withdraw ${description}`}
                  onClick={() => withdraw(incidentId ?? rule.destination)}
                >
                  Withdraw
                </button>
              )}
            </li>
          );
        })}
      </ul>
    </>
  );
}

export function IncidentUpstream({ incident: { upstream } }: { incident: IncidentView }) {
  if (!upstream) return null;
  return (
    <>
      <h4>Upstream</h4>
      {upstream.rules.length > 0 ? <RuleList rules={upstream.rules} /> : <Reasons reasons={upstream.outcome} />}
    </>
  );
}

export function UpstreamCard() {
  const { rules = [] } = useStored<{ rules: ListedAnnouncement[] }>("upstream", {}).answer ?? {};
  return rules.length > 0 ? (
    <Card title="Rules upstream" note={`${rules.length}`}>
      <RuleList rules={rules} />
    </Card>
  ) : null;
}
