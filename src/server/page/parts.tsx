import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import { LIMITS } from "../api.ts";
import { sentence } from "./format.ts";

const COPIED_MS = 1500;

export type Tone = "danger" | "warning" | "good" | "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Card(props: { title: string; note?: string; tools?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>
          {props.title} {props.note && <small>{props.note}</small>}
        </h2>
        <div class="tools">{props.tools}</div>
      </header>
      {props.children}
    </section>
  );
}

export function Fault({ lead, fault }: { lead: string; fault?: string }) {
  return fault ? (
    <p class="banner danger" role="alert">
      <strong>{lead}:</strong> {sentence(fault)}
    </p>
  ) : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Reasons({ reasons }: { reasons: readonly string[] }) {
  return (
    <ul class="reasons">
      {reasons.map((reason) => (
        <li key={reason}>{reason}</li>
      ))}
    </ul>
  );
}

export function Meter({ share }: { share: number }) {
  return (
    <span class="meter" aria-hidden="true">
      <span class="filled" style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function Figures({ figures }: { figures: readonly (readonly [string, string, string, Tone?])[] }) {
  return (
    <dl class="figures">
      {figures.map(([label, value, note, tone]) => (
        <div key={label} class={tone}>
          <dt>{label}</dt>
          <dd class="value">{value}</dd>
          <dd>{note}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Choice<Value>(props: {
  label: string;
  options: readonly (readonly [string, Value])[];
  value: Value;
  onChoose: (value: Value) => void;
}) {
  return (
    <fieldset class="choice" aria-label={props.label}>
      {props.options.map(([name, value]) => (
        <button key={name} type="button" aria-pressed={value === props.value} onClick={() => props.onChoose(value)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

/** `text` is asked for at the click. */
export function CopyButton({ label, text }: { label: string; text: () => string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <button type="button" onClick={() => navigator.clipboard.writeText(text()).then(() => setCopied(true))}>
      {copied ? "Copied" : "Copy"}
      <span class="unseen"> {label}</span>
    </button>
  );
}

export function Snippet({ label, text }: { label: string; text: string }) {
  return (
    <div class="snippet">
      <span>{label}</span>
      <code>{text}</code>
      <CopyButton label={label} text={() => text} />
    </div>
  );
}

/** Under a list that shows only its first rows. */
export function More(props: { shown: number; count: number; most?: number; onLimit?: (limit: number) => void }) {
  const { shown, count, most = LIMITS.rows, onLimit } = props;
  return shown < count ? (
    <footer class="more">
      Showing {formatCount(shown)} of {formatCount(count)}
      {onLimit && shown < most && (
        <button type="button" onClick={() => onLimit(Math.min(most, shown * 4))}>
          Show more
        </button>
      )}
    </footer>
  ) : null;
}
