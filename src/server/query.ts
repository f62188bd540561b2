import * as v from "valibot";
import { InputError } from "../core/errors.ts";

export const whole = (most: number) => v.pipe(v.string(), v.digits(), v.toNumber(), v.minValue(1), v.maxValue(most));
export const shortText = v.pipe(v.string(), v.maxLength(255), v.trim());

export function parseQuery<Schema extends v.GenericSchema>(schema: Schema, query: unknown): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(schema, query);
  if (!success) throw new InputError(`${v.getDotPath(issues[0])}: ${issues[0].message}`);
  return output;
}
