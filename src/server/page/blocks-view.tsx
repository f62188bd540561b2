import { useEffect, useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { BlockPage } from "../api.ts";
import { usePolled } from "./client.ts";
import { momentOf } from "./format.ts";
import { type Unblock, UnblockButton } from "./incident.tsx";
import { Card, Empty, More } from "./parts.tsx";

/** `lastChange` is anything that differs after a block was removed or restored. */
export function BlocksView({ onUnblock, lastChange }: { onUnblock: Unblock; lastChange: unknown }) {
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(50);
  const { answer, refresh } = usePolled<BlockPage>("blocks", { search, limit });
  useEffect(refresh, [lastChange]);
  if (!answer) return null;
  const { blocks, count, now } = answer;
  return (
    <Card
      title="Blocks in force"
      note={formatCount(count)}
      tools={
        <input
          type="search"
          aria-label="Search blocks"
          placeholder="Search address or reason"
          maxLength={255}
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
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
      <ul class="blocks">
        {blocks.map(({ address, scope, reason, origin, offences = 1, created, expires }) => (
          <li key={`${address} ${scope}`}>
            <code>{address}</code>
            <span class="reason">
              {reason || "No reason given"}
              <small>
                Covers {scope}. <time>Since {momentOf(created)} UTC,</time> from {origin}
                {offences > 1 && `, offence ${offences}`}
              </small>
            </span>
            <span class="left">{formatDuration(Math.max(1, Math.round((expires - now) / 1000)))} left</span>
            <UnblockButton address={address} onUnblock={onUnblock} />
          </li>
        ))}
      </ul>
      <More shown={blocks.length} count={count} onLimit={setLimit} />
    </Card>
  );
}
