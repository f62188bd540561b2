import type { GenericSchema, InferOutput } from "valibot";
import type * as schema from "./schema.ts";

type Frozen<Value> = { readonly [Key in keyof Value]: Frozen<Value[Key]> };

/** The type of the values that fit a schema. */
export type Shape<Schema extends GenericSchema> = Frozen<InferOutput<Schema>>;

/** One attack, as it stood at one moment. The same `id` opens once, may update, and closes once. */
export type Incident = Shape<typeof schema.Incident>;
export type IncidentSource = Shape<typeof schema.IncidentSource>;
export type FeatureRow = NonNullable<Incident["evidence"]>;
