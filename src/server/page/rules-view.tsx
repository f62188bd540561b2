import { Fragment } from "preact";
import { useContext } from "preact/hooks";
import { countOf, formatCount } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { IgnoreRule } from "../../respond/silence/ignore-rules.ts";
import type { RuleScope } from "../../respond/silence/rule-scope.ts";
import type { RulesPage } from "../api.ts";
import { Changes, useStored } from "./changes.ts";
import { ChoiceField, TextField } from "./fields.tsx";
import { momentOf } from "./format.ts";
import { Card, Empty, Fault } from "./parts.tsx";
import { filledIn } from "./route.ts";

const LIVES = [
  ["1h", "1 hour"],
  ["1d", "1 day"],
  ["7d", "7 days"],
  ["30d", "30 days"],
  ["", "Until removed"],
] as const;

export const RuleLife = () => <ChoiceField label="For" name="for" options={LIVES} value="30d" />;

export function RuleWords({ scope: { kind, source, target, name } }: { scope: RuleScope }) {
  const parts = Object.entries({ from: source, against: target, about: name }).filter(([, values]) => values);
  return (
    <>
      {kind ? <code>{kind.join(", ")}</code> : "Anything"}
      {parts.map(([word, values]) => (
        <Fragment key={word}>
          {` ${word} `}
          <code>{values?.join(", ")}</code>
        </Fragment>
      ))}
    </>
  );
}

function lifeOf({ expires }: IgnoreRule): string {
  if (expires === undefined) return "No end";
  return expires > Date.now() ? `${formatDuration(Math.ceil((expires - Date.now()) / 1000))} left` : "Expired";
}

export function RuleList({ rules }: { rules: readonly IgnoreRule[] }) {
  const changes = useContext(Changes);
  return (
    <ul class="rules">
      {rules.map((rule) => (
        <li key={rule.id}>
          <span>
            <RuleWords scope={rule} />
            <small>
              Rule {rule.id} has hidden {countOf(rule.hidden, "incident")}
              {rule.lastHidden && `, last at ${momentOf(rule.lastHidden)} UTC`}. {rule.reason}
            </small>
          </span>
          <span class="left">{lifeOf(rule)}</span>
          <button
            type="button"
            aria-label={`Remove rule ${rule.id}`}
            onClick={({ detail }) => detail < 2 && changes?.removeRule(rule.id)}
          >
            Remove
          </button>
        </li>
      ))}
    </ul>
  );
}

export function RulesView() {
  const changes = useContext(Changes);
  const { answer, fault } = useStored<RulesPage>("rules", {});
  const add = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    if (await changes?.addRule(filledIn(form))) form.reset();
  };
  if (!answer) return <Fault lead="No rules" fault={fault} />;
  return (
    <Card title="Ignore rules" note={formatCount(answer.rules.length)}>
      <form class="fields" aria-label="New rule" onSubmit={add}>
        <TextField label="Source" name="source" hint="Any" />
        <TextField label="Target" name="target" hint="Any" />
        <ChoiceField label="Kind" name="kind" options={[["", "Any"], ...answer.kinds]} />
        <TextField label="Name" name="name" hint="Any" />
        <RuleLife />
        <TextField label="Reason" name="reason" />
        <button type="submit" class="primary">
          Add rule
        </button>
      </form>
      {answer.rules.length === 0 && (
        <Empty title="No rules">What a rule matches is neither reported nor blocked, but only counted.</Empty>
      )}
      <RuleList rules={answer.rules} />
    </Card>
  );
}
