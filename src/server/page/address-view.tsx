import { formatCount } from "../../core/format-count.ts";
import type { AddressPage } from "../api.ts";
import { BlockList } from "./blocks-view.tsx";
import { useStored } from "./changes.ts";
import { SEARCH_POLL_MS } from "./client.ts";
import { IncidentLinks } from "./incident-list.tsx";
import { Card, Fault, More } from "./parts.tsx";
import { goTo, linkTo, type Route } from "./route.ts";
import { RuleList } from "./rules-view.tsx";

const noteOf = (count: number): string => (count === 0 ? "None" : formatCount(count));

/** All that an address or range did and suffered, with its blocks and rules. */
export function AddressView({ query }: Route) {
  const { answer, fault } = useStored<AddressPage>("address", query, SEARCH_POLL_MS);
  if (!answer) return <Fault lead="Not found" fault={fault} />;
  const { address, asSource, asTarget, blocks, count, rules } = answer;
  const sides = [
    ["Incidents from it", "source", asSource],
    ["Incidents against it", "target", asTarget],
  ] as const;
  return (
    <>
      <h2 class="subject">
        <code>{address}</code>
      </h2>
      <Card title="Blocks" note={noteOf(count)}>
        <BlockList blocks={blocks} />
        <More shown={blocks.length} count={count} />
      </Card>
      {sides.map(([title, side, list]) => (
        <Card
          key={side}
          title={title}
          note={noteOf(list.count)}
          tools={
            list.count > 0 && (
              <a class="button" href={linkTo("incidents", { [side]: address })}>
                Narrow or export
              </a>
            )
          }
        >
          <IncidentLinks list={list} onLimit={(limit) => goTo("address", { ...query, limit }, { replace: true })} />
        </Card>
      ))}
      {rules.length > 0 && (
        <Card title="Ignore rules" note={noteOf(rules.length)}>
          <RuleList rules={rules} />
        </Card>
      )}
    </>
  );
}
