import { InputError } from "../../core/errors.ts";
import type { ParameterSchema } from "../learner.ts";
import { type GivenSettings, parseAssignments, resolveSettings } from "../settings.ts";

export const SELECTION_METHODS = ["fisher", "fcbf", "fisher-fcbf", "forest", "boosting"] as const;
export type SelectionMethod = (typeof SELECTION_METHODS)[number];

export const SEARCH_PARAMETERS = {
  count: { type: "integer", default: 0, min: 0, max: 1_000_000, help: "keep this many top features; 0 to search" },
  steps: { type: "integer", default: 48, min: 2, max: 10_000, help: "most subset sizes that the search tries" },
  tolerance: { type: "number", default: 0, min: 0, max: 1, help: "take the smallest subset within this of the best" },
  rows: {
    type: "integer",
    default: 20_000,
    min: 10,
    max: 1_000_000_000,
    help: "rows to fit, and to score, each trial",
  },
} as const satisfies ParameterSchema;

/** An SVM's cost grows with the square of its rows. */
const SVM_ROWS = { ...SEARCH_PARAMETERS.rows, default: 3000 };

export const FISHER_PARAMETERS = {
  ...SEARCH_PARAMETERS,
  rows: SVM_ROWS,
  curves: { type: "boolean", default: false, help: "also score each feature alone (Fisher) and each delta (FCBF)" },
} as const satisfies ParameterSchema;

export const FCBF_PARAMETERS = {
  delta: { type: "number", default: 0.01, min: 0, max: 1, help: "least symmetric uncertainty with the class" },
  redundancy: {
    type: "number",
    default: 0,
    min: 0,
    max: 1,
    help: "redundancy to tolerate: 0 is the papers' rule, and 1 drops only exact copies",
  },
  keep: {
    type: "number",
    default: 1,
    min: 0,
    max: 1,
    help: "tolerate less until at most this share of the features stays",
  },
  rows: SVM_ROWS,
  curves: FISHER_PARAMETERS.curves,
} as const satisfies ParameterSchema;

export const SELECTION_PARAMETERS = {
  fisher: FISHER_PARAMETERS,
  fcbf: FCBF_PARAMETERS,
  "fisher-fcbf": {
    ...FISHER_PARAMETERS,
    ...FCBF_PARAMETERS,
    redundancy: { ...FCBF_PARAMETERS.redundancy, default: 0.9 },
    keep: { ...FCBF_PARAMETERS.keep, default: 0.5 },
  },
  forest: SEARCH_PARAMETERS,
  boosting: SEARCH_PARAMETERS,
} as const satisfies Record<SelectionMethod, ParameterSchema>;

/** Reads and checks a method with any settings, like `fcbf` or `fisher(count=26 rows=1000)`. */
export function parseSelection(text: string): { method: SelectionMethod; settings: GivenSettings } {
  const [, name, inside = ""] = /^\s*([\w-]+)\s*(?:\((.*)\))?\s*$/s.exec(text) ?? [];
  const method = SELECTION_METHODS.find((known) => known === name);
  if (!method) throw new InputError(`there is no selection method "${text}"; use ${SELECTION_METHODS.join(", ")}`);
  const settings = parseAssignments(inside.split(/[\s,]+/).filter(Boolean));
  resolveSettings({ name, parameters: SELECTION_PARAMETERS[method] }, settings);
  return { method, settings };
}
