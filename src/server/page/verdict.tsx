import { useContext } from "preact/hooks";
import type { Mark } from "../../respond/report.ts";
import type { RuleScope } from "../../respond/silence/rule-scope.ts";
import type { IncidentView } from "../api.ts";
import { Changes } from "./changes.ts";
import { Choice } from "./parts.tsx";
import { filledIn } from "./route.ts";
import { RuleLife, RuleWords } from "./rules-view.tsx";

const MARKS = [
  ["False alarm", "false-alarm"],
  ["Attack", "attack"],
] as const;

function Offer({ scope }: { scope: RuleScope }) {
  const changes = useContext(Changes);
  const add = (event: SubmitEvent): void => {
    event.preventDefault();
    const fields = Object.entries(scope).map(([name, values]) => [name, `${values}`]);
    changes?.addRule({
      ...Object.fromEntries(fields),
      ...filledIn(event.currentTarget as HTMLFormElement),
      reason: "A false alarm",
    });
  };
  return (
    <form class="offer" aria-label="Offered rule" onSubmit={add}>
      <p>
        The narrowest rule that hides its like: <RuleWords scope={scope} />
      </p>
      <RuleLife />
      <button type="submit">Add rule</button>
    </form>
  );
}

/** Marks an incident; choosing its mark again takes that back. */
export function Verdict({ incident: { id, mark, offer } }: { incident: IncidentView }) {
  const changes = useContext(Changes);
  if (!changes) return null;
  return (
    <>
      <div class="verdict">
        <Choice<Mark | undefined>
          label="Mark"
          options={MARKS}
          value={mark}
          onChoose={(chosen) => changes.mark(id, chosen && chosen !== mark ? chosen : "none")}
        />
        <small>A false alarm's blocks are lifted</small>
      </div>
      {offer && <Offer scope={offer} />}
    </>
  );
}
