import * as v from "valibot";

/** Bounds on what a setting or a model file may ask for. */
export const LIMITS = { layers: 16, units: 4096, filters: 256, maps: 64, capsuleSize: 64, iterations: 10 } as const;
export const ATTENTIONS = ["random", "self", "none"] as const;
export const FUSIONS = ["learned", "concatenate"] as const;
export const SQUASHES = ["changed", "usual"] as const;

const count = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(most));
const hidden = v.pipe(v.array(count(LIMITS.units)), v.maxLength(LIMITS.layers), v.readonly());
const filters = count(LIMITS.filters);

export const ArchitectureSchema = v.variant("type", [
  v.object({ type: v.literal("mlp"), hidden }),
  v.object({ type: v.literal("cnn"), filters, hidden }),
  v.object({ type: v.literal("cnn-lstm"), filters, units: count(LIMITS.units), hidden }),
  v.object({
    type: v.literal("capsule"),
    maps: count(LIMITS.maps),
    capsuleSize: count(LIMITS.capsuleSize),
    attention: v.picklist(ATTENTIONS),
    fusion: v.picklist(FUSIONS),
    squash: v.picklist(SQUASHES),
    iterations: count(LIMITS.iterations),
  }),
]);

export type Architecture = v.InferOutput<typeof ArchitectureSchema>;
export type CapsuleArchitecture = Extract<Architecture, { type: "capsule" }>;

/** All that decides a network's operations and the number and order of its weights. */
export interface Blueprint {
  readonly architecture: Architecture;
  readonly inputs: number;
  readonly classes: number;
}
