import { useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import type { SearchPage } from "../api.ts";
import { useStored } from "./changes.ts";
import { download, SEARCH_POLL_MS } from "./client.ts";
import { ChoiceField, TextField } from "./fields.tsx";
import { IncidentLinks } from "./incident-list.tsx";
import { Card, Empty, Fault } from "./parts.tsx";
import { filledIn, goTo, queryText, type Route } from "./route.ts";

const ANY = ["", "Any"] as const;
const STATES = [ANY, ["open", "Open"], ["closed", "Closed"], ["unfinished", "Unfinished"]] as const;
const MARKS = [ANY, ["false-alarm", "False alarm"], ["attack", "Attack"], ["none", "None"]] as const;
const EXPORTS = [
  ["CSV", "csv", "incidents.csv"],
  ["EVE", "eve", "incidents.eve.json"],
];

export function SearchView({ query }: Route) {
  const { limit: _, ...search } = query;
  const { answer, fault, stale, refresh } = useStored<SearchPage>("incidents", query, SEARCH_POLL_MS);
  const [exportFault, setExportFault] = useState<string>();
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const wanted = filledIn(event.currentTarget as HTMLFormElement);
    if (queryText(wanted) === queryText(search)) refresh();
    else goTo("incidents", wanted);
  };
  const save = (format: string, name: string): Promise<void> =>
    download("incidents/export", { ...search, format }, name).then(
      () => setExportFault(undefined),
      ({ message }: Error) => setExportFault(message),
    );
  const found = stale && fault ? undefined : answer;
  const field = (name: string) => ({ name, value: query[name] });
  return (
    <>
      <Card title="Search">
        <form key={queryText(search)} class="fields" aria-label="Search incidents" onSubmit={submit}>
          <TextField label="Address" {...field("address")} hint="On either side" />
          <TextField label="Source" {...field("source")} hint="203.0.113.0/24" />
          <TextField label="Target" {...field("target")} hint="192.0.2.10" />
          <TextField label="Name" {...field("name")} hint="example.org" />
          <ChoiceField label="Kind" {...field("kind")} options={[ANY, ...(answer?.kinds ?? [])]} />
          <TextField label="Since" {...field("since")} hint="2h or 2026-01-31" />
          <TextField label="Until" {...field("until")} hint="2026-01-31 14:05" />
          <ChoiceField label="State" {...field("state")} options={STATES} />
          <ChoiceField label="Mark" {...field("mark")} options={MARKS} />
          <button type="submit" class="primary">
            Search
          </button>
        </form>
      </Card>
      <Fault lead="Not searched" fault={fault} />
      <Fault lead="Not exported" fault={exportFault} />
      {found && (
        <Card
          title="Results"
          note={formatCount(found.count)}
          tools={EXPORTS.map(([title, format, name]) => (
            <button key={format} type="button" onClick={() => save(format, name)}>
              Export {title}
            </button>
          ))}
        >
          {found.count === 0 && <Empty title="No incident matches" />}
          <IncidentLinks list={found} onLimit={(limit) => goTo("incidents", { ...query, limit }, { replace: true })} />
        </Card>
      )}
    </>
  );
}
