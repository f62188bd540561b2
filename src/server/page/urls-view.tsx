import { useRef, useState } from "preact/hooks";
import { splitLines } from "../../phish/input/lines.ts";
import { LIMITS, type LineVerdict } from "../api.ts";
import { call } from "./client.ts";
import { Card, Fault } from "./parts.tsx";
import { UrlVerdicts } from "./url-verdicts.tsx";

interface State {
  readonly busy?: boolean;
  readonly checked?: { readonly verdicts: LineVerdict[]; readonly skipped: number };
  readonly fault?: string;
}

export function UrlsView() {
  const [state, setState] = useState<State>({});
  const pending = useRef<AbortController | undefined>(undefined);
  /** Verdicts, and an answer still on its way, speak of the text as it was. */
  const clear = (): void => {
    pending.current?.abort();
    setState({});
  };
  const check = async (form: HTMLFormElement): Promise<void> => {
    if (state.busy) return;
    const text = `${new FormData(form).get("urls")}`;
    const body = new Blob([text]);
    if (body.size > LIMITS.urlBytes) return setState({ fault: "that is too much text; use weir phish --file" });
    pending.current = new AbortController();
    const { signal } = pending.current;
    setState({ busy: true });
    const next = await call<LineVerdict[]>("POST", "urls", { body, signal }).then(
      (verdicts) => ({ checked: { verdicts, skipped: splitLines(text).length - verdicts.length } }),
      ({ message }: Error) => ({ fault: message }),
    );
    if (!signal.aborted) setState(next);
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
            placeholder="A URL, or text with links, on each line"
            rows={6}
            spellcheck={false}
            autocapitalize="off"
            autocomplete="off"
            onInput={clear}
            onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
              if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
            }}
          />
          <p class="muted">Each line gets the verdict of its worst link. Nothing is opened or looked up.</p>
          <button type="submit" class="primary" aria-disabled={state.busy}>
            Check
          </button>
        </form>
      </Card>
      <Fault lead="Not checked" fault={state.fault} />
      <p class="unseen" role="status">
        {state.checked && `${state.checked.verdicts.length} checked`}
      </p>
      {state.checked && <UrlVerdicts {...state.checked} />}
    </>
  );
}
