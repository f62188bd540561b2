import { InputError } from "../core/errors.ts";
import { contradictsProfile, findProfile } from "../table/flow-profile.ts";
import type { Table } from "../table/table.ts";
import { findUnits, METER_UNITS, type Units } from "../table/units.ts";
import type { Model } from "./model.ts";

export interface TableOrigin {
  /** The flow profile that wrote the table's rows, whatever they look like. */
  profile?: string;
}

const inWords = (units: Units): string => (units === "rescaled" ? "rescaled values" : `times in ${units}`);

function findDifference({ profile, units: trained }: Model, table: Table, stated?: string): string | undefined {
  const [units, wanted] = [findUnits(table), trained ?? (profile === undefined ? undefined : METER_UNITS)];
  if (units && wanted && units !== wanted)
    return `has ${inWords(units)}, and the model's training rows had ${inWords(wanted)}`;
  if (profile === undefined || (stated === undefined && !contradictsProfile(table, profile))) return undefined;
  const found = findProfile(table, stated);
  const origin = found && found !== profile ? `the flow profile ${found}` : "another flow meter";
  return `comes from ${origin}, whose columns mean other things than in the model's profile, ${profile}`;
}

/** Refuses a table whose columns have the model's names and another meaning, which would give wrong answers unseen. */
export function requireSameMeaning(model: Model, table: Table, { profile: stated }: TableOrigin): void {
  const { profile } = model;
  if (stated !== undefined && findProfile(table, stated) === profile) return;
  const difference = findDifference(model, table, stated);
  if (difference === undefined) return;
  const remedy = profile
    ? `meter the traffic with weir flows --profile ${profile}, or train on rows like these. To go on regardless, add --profile ${profile}`
    : "convert the table, or train on rows like these";
  throw new InputError(`${table.source} ${difference}; ${remedy}`);
}
