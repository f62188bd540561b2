import { useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import type { PhishVerdict } from "../../phish/judge.ts";
import { LIMITS } from "../api.ts";
import { call } from "./client.ts";
import { Badge, Card, Fault, More, Reasons } from "./parts.tsx";

const VERDICTS = {
  phishing: ["Phishing", "danger"],
  invalid: ["Invalid", "warning"],
  legitimate: ["Legitimate", "good"],
} as const;
const FIRST_ROWS = 100;

/** Phishing first, so that none hides at the end of a long list. */
function Verdicts({ verdicts }: { verdicts: readonly PhishVerdict[] }) {
  const [limit, setLimit] = useState(FIRST_ROWS);
  const groups = Object.keys(VERDICTS).map((name) => verdicts.filter(({ verdict }) => verdict === name));
  const counts = groups.filter((group) => group[0]).map((group) => `${formatCount(group.length)} ${group[0].verdict}`);
  const shown = groups.flat().slice(0, limit);
  return (
    <Card title="Verdicts" note={counts.join(" · ")}>
      <ul class="verdicts">
        {shown.map(({ url, verdict, score, reasons }, row) => (
          <li key={row}>
            <Badge tone={VERDICTS[verdict][1]}>{VERDICTS[verdict][0]}</Badge>
            <code>{url}</code>
            <span class="score">{score !== null && `Score ${score.toFixed(2)}`}</span>
            <Reasons reasons={reasons} />
          </li>
        ))}
      </ul>
      <More shown={shown.length} count={verdicts.length} most={LIMITS.urls} onLimit={setLimit} />
    </Card>
  );
}

export function UrlsView() {
  const [state, setState] = useState<{ busy?: boolean; verdicts?: PhishVerdict[]; fault?: string }>({});
  const check = async (form: HTMLFormElement): Promise<void> => {
    if (state.busy) return;
    const body = new Blob([`${new FormData(form).get("urls")}`]);
    if (body.size > LIMITS.urlBytes) return setState({ fault: "that is too much text; use weir phish --file" });
    setState({ busy: true });
    await call<PhishVerdict[]>("POST", "urls", { body }).then(
      (verdicts) => setState({ verdicts }),
      ({ message }: Error) => setState({ fault: message }),
    );
  };
  return (
    <>
      <Card title="Check URLs for phishing">
        <form
          class="urls"
          onSubmit={(event) => {
            event.preventDefault();
            check(event.currentTarget);
          }}
        >
          <textarea
            name="urls"
            aria-label="URLs, one on each line"
            placeholder="One URL on each line"
            rows={6}
            spellcheck={false}
            autocapitalize="off"
            autocomplete="off"
            onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
              if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
            }}
          />
          <p class="muted">Each is judged by its text alone. Nothing is opened or looked up.</p>
          <button type="submit" class="primary" aria-disabled={state.busy}>
            Check
          </button>
        </form>
      </Card>
      <Fault lead="Not checked" fault={state.fault} />
      <p class="unseen" role="status">
        {state.verdicts && `${state.verdicts.length} checked`}
      </p>
      {state.verdicts && <Verdicts verdicts={state.verdicts} />}
    </>
  );
}
