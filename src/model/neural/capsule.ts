import type { CapsuleArchitecture } from "./architecture.ts";
import { einsum } from "./einsum.ts";
import { squareConvolution } from "./layers.ts";
import { add, broadcast, concatenate, gather, linear, reshape, shares, softmax, squash } from "./operations.ts";
import type { Tape, Tensor, Weights } from "./tape.ts";

const SQUASH_KNEES = { changed: 0.5, usual: 1 };
const FIRST_FUSION_RATE = 0.5;

function learnedSquare(tape: Tape, side: number): Tensor {
  return broadcast(tape, tape.learned(side * side, Math.sqrt(3 / side)), [side, side]);
}

/** How much each line of the square attends to each other line, before the softmax. */
function attentionScores(tape: Tape, x: Tensor, attention: "random" | "self"): Tensor {
  const [side] = x.shape;
  const [first, second] = [learnedSquare(tape, side), learnedSquare(tape, side)];
  if (attention === "random") return einsum(tape, "ik,kj->ij", first, second);
  const [queries, keys] = [einsum(tape, "ik,kj->ij", x, first), einsum(tape, "ik,kj->ij", x, second)];
  const address = tape.arena.constant(new Float32Array(tape.lanes).fill(side ** -0.5));
  const scores = reshape(einsum(tape, "ik,jk->ij", queries, keys), [x.size]);
  return reshape(einsum(tape, "p,->p", scores, { address, shape: [], size: 1, constant: true }), x.shape);
}

/** The local maps, then as many copies of the attention map: [2, maps × side²]. */
function withGlobalMaps(tape: Tape, x: Tensor, local: Tensor, attention: "random" | "self"): Tensor {
  const values = einsum(tape, "ik,kj->ij", x, learnedSquare(tape, x.shape[0]));
  const attended = einsum(tape, "ik,kj->ij", softmax(tape, attentionScores(tape, x, attention)), values);
  const repeated = gather(tape, attended, local.shape, (index) => index % x.size);
  return reshape(concatenate(tape, local, repeated), [2, local.size]);
}

/** Dynamic routing by agreement, from votes of shape [primary capsules, classes, size] to one capsule a class. */
function route(tape: Tape, votes: Tensor, iterations: number, knee: number): Tensor {
  const capsulesFor = (logits: Tensor): Tensor =>
    squash(tape, einsum(tape, "ij,ijd->jd", softmax(tape, logits), votes), knee);
  let capsules = capsulesFor(tape.tensor(votes.shape.slice(0, 2)));
  // The logits are the sum of all agreements so far, which is the agreement with the sum of the capsules so far.
  let total = capsules;
  for (let iteration = 1; iteration < iterations; iteration++) {
    if (iteration > 1) total = add(tape, total, capsules);
    capsules = capsulesFor(einsum(tape, "ijd,jd->ij", votes, total));
  }
  return capsules;
}

/** `scores` holds the squared length of each class's capsule. */
export function capsuleNetwork(
  tape: Tape,
  input: Tensor,
  classes: number,
  { maps, capsuleSize, attention, fusion, squash: squashKind, iterations }: CapsuleArchitecture,
): { scores: Tensor; fusionRate?: Weights } {
  const knee = SQUASH_KNEES[squashKind];
  const side = Math.ceil(Math.sqrt(input.size));
  const x = gather(tape, input, [side, side], (index) => (index < input.size ? index : -1));
  const local = squareConvolution(tape, x, maps);
  const stacked = attention === "none" ? local : withGlobalMaps(tape, x, local, attention);
  const fusionRate = attention !== "none" && fusion === "learned" ? tape.learned(1, 0, FIRST_FUSION_RATE) : undefined;
  const fused = fusionRate ? einsum(tape, "hp,h->hp", stacked, shares(tape, fusionRate)) : stacked;

  // A primary capsule is every map's value at one position.
  const [positions, depth] = [x.size, fused.size / x.size];
  const cut = gather(
    tape,
    fused,
    [positions, depth],
    (index) => (index % depth) * positions + Math.floor(index / depth),
  );
  const primary = reshape(squash(tape, cut, knee), [positions, depth, 1]);
  // This spread starts the class capsules at a moderate length, where the squash is steepest.
  const weights = tape.learned(primary.size * classes * capsuleSize, classes / Math.sqrt(positions * capsuleSize));
  const votes = reshape(linear(tape, primary, { weights }), [positions, classes, capsuleSize]);
  const capsules = route(tape, votes, iterations, knee);
  return { scores: einsum(tape, "jd,jd->j", capsules, capsules), fusionRate };
}
