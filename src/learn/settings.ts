import { InputError } from "../core/errors.ts";
import { parseNumber } from "../table/cells.ts";
import type { Parameter, ParameterSchema, Settings } from "./learner.ts";

export type SettingValue = number | boolean | string | readonly number[];
/** Settings as a caller gives them: any subset, each typed or as the text of `--set`. */
export type GivenSettings = { readonly [name: string]: SettingValue | undefined };

const TRUE = /^(true|yes|on|1)$/i;
const FALSE = /^(false|no|off|0)$/i;

/** What a parameter accepts, in words. */
export function describeRange(parameter: Parameter): string {
  if (parameter.type === "choice") return `one of ${parameter.choices.join(", ")}`;
  if (parameter.type === "boolean") return "true or false";
  if (parameter.type === "text") return "text";
  const kind = { integer: "a whole number", number: "a number", numbers: "a list of numbers" }[parameter.type];
  const { min, max } = parameter;
  return max >= Number.MAX_SAFE_INTEGER ? `${kind} from ${min}` : `${kind} from ${min} to ${max}`;
}

function convert(parameter: Parameter, given: SettingValue): SettingValue | undefined {
  const text = `${given}`.trim();
  if (parameter.type === "text") return text;
  if (parameter.type === "choice")
    return parameter.choices.find((choice) => choice.toLowerCase() === text.toLowerCase());
  if (parameter.type === "boolean") return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
  const parts = parameter.type === "numbers" ? text.split(/[\s,:]+/).filter(Boolean) : [text];
  const numbers = parts.map((part) => parseNumber(part) ?? Number.NaN);
  if (!numbers.every((value) => value >= parameter.min && value <= parameter.max)) return undefined;
  if (parameter.type === "numbers") return numbers;
  return parameter.type === "number" || Number.isInteger(numbers[0]) ? numbers[0] : undefined;
}

/** Checks `given` against a learner's schema and fills in the defaults. */
export function resolveSettings<Schema extends ParameterSchema>(
  { name: owner, parameters }: { readonly name: string; readonly parameters: Schema },
  given: GivenSettings = {},
): Settings<Schema> {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(parameters, name));
  if (unknown !== undefined) {
    throw new InputError(
      `${owner} has no setting "${unknown}"; it has ${Object.keys(parameters).join(", ") || "none"}`,
    );
  }
  const entries = Object.entries(parameters).map(([name, parameter]) => {
    const value = given[name] === undefined ? parameter.default : convert(parameter, given[name]);
    if (value !== undefined) return [name, value];
    throw new InputError(`${owner}'s setting ${name} must be ${describeRange(parameter)}, not "${given[name]}"`);
  });
  return Object.fromEntries(entries);
}

/** Turns texts like `trees=200` into settings. A later one overrides an earlier one. */
export function parseAssignments(assignments: readonly string[]): { [name: string]: string } {
  return Object.fromEntries(
    assignments.map((assignment) => {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
      if (name === undefined) throw new InputError(`"${assignment}" sets nothing; write NAME=VALUE, like trees=200`);
      return [name.trim(), value];
    }),
  );
}
