import { useContext } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import type { BlockPage, BlockView } from "../api.ts";
import { Changes, useStored } from "./changes.ts";
import { momentOf } from "./format.ts";
import { Address, incidentLink } from "./links.tsx";
import { Card, Empty, Fault, More } from "./parts.tsx";
import { goTo, type Route } from "./route.ts";
import { usePointed, useSteadyRows } from "./steady.ts";
import { UnblockButton } from "./unblock-button.tsx";
import { UpstreamCard } from "./upstream.tsx";

/** No row moves while the pointer is on the list, unless the operator has just removed its block. */
export function BlockList({ blocks }: { blocks: readonly BlockView[] }) {
  const [pointed, pointing] = usePointed();
  const rows = useSteadyRows(blocks, ({ address, scope }) => `${address} ${scope}`, pointed);
  const removed = useContext(Changes)?.outcome?.change?.block?.address;
  return (
    <ul class="blocks" {...pointing}>
      {rows.map(
        ({
          key,
          gone,
          row: { address, scope, reason, origin, offences = 1, created, incidentId, standing, active },
        }) => (
          <li key={key} hidden={gone && address === removed} class={gone ? "muted" : undefined}>
            <Address range={address} />
            <span class="reason">
              {incidentId ? (
                <a href={incidentLink(incidentId)}>{reason || "Its incident"}</a>
              ) : (
                reason || "No reason given"
              )}
              <small>
                Covers {scope}. <time>Since {momentOf(created)} UTC,</time> from {origin}
                {offences > 1 && `, offence ${offences}`}
              </small>
            </span>
            <span class="left">{gone ? "No longer listed" : standing}</span>
            {active && !gone && <UnblockButton address={address} />}
          </li>
        ),
      )}
    </ul>
  );
}

export function BlocksView({ query }: Route) {
  const { search = "" } = query;
  const { answer, fault, stale } = useStored<BlockPage>("blocks", query);
  if (!answer) return <Fault lead="No blocks" fault={fault} />;
  const { blocks, count } = answer;
  return (
    <>
      <Card
        title="Blocks in force"
        note={formatCount(count)}
        tools={
          <input
            type="search"
            aria-label="Search blocks"
            placeholder="Address, range or reason"
            maxLength={255}
            value={search}
            onInput={({ currentTarget: { value } }) =>
              goTo("blocks", { search: value || undefined }, { replace: search !== "" })
            }
          />
        }
      >
        {count === 0 && (
          <Empty title={search ? "No block matches" : "No blocks"}>
            {!search && (
              <span>
                They come from <code>weir detect --block</code> and <code>weir blocks add</code>.
              </span>
            )}
          </Empty>
        )}
        {count > 0 && <BlockList key={stale} blocks={blocks} />}
        <More
          shown={blocks.length}
          count={count}
          onLimit={(limit) => goTo("blocks", { ...query, limit }, { replace: true })}
        />
      </Card>
      <UpstreamCard />
    </>
  );
}
