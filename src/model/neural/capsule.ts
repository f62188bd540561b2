import type { CapsuleArchitecture } from "./architecture.ts";
import { einsum } from "./einsum.ts";
import { squareConvolution } from "./layers.ts";
import { add, broadcast, concatenate, gather, linear, reshape, shares, softmax, squash } from "./operations.ts";
import type { Tape, Tensor, Weights } from "./tape.ts";

export const SQUASH_KNEES = { changed: 0.5, usual: 1 };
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
  const scores = reshape(einsum(tape, "ik,jk->ij", queries, keys), [x.size]);
  return reshape(einsum(tape, "p,->p", scores, tape.filled([], side ** -0.5)), x.shape);
}

/** The local maps, then as many copies of the attention map: [2, maps × side²]. */
function withGlobalMaps(tape: Tape, x: Tensor, local: Tensor, attention: "random" | "self"): Tensor {
  const values = einsum(tape, "ik,kj->ij", x, learnedSquare(tape, x.shape[0]));
  const attended = einsum(tape, "ik,kj->ij", softmax(tape, attentionScores(tape, x, attention)), values);
  const repeated = gather(tape, attended, local.shape, (index) => index % x.size);
  return reshape(concatenate(tape, local, repeated), [2, local.size]);
}

/**
 * Each primary capsule's vote for each class. A primary capsule is every map's value at one position. Votes come in
 * one block, [side, classes, size], for each line of the square: routing then works on a block while it is in cache.
 */
function castVotes(tape: Tape, maps: Tensor, side: number, classes: number, size: number, knee: number): Tensor[] {
  const depth = maps.size / side ** 2;
  // This starts the class capsules at a moderate length, where the squash is steepest.
  const spread = classes / (side * Math.sqrt(size));
  return Array.from({ length: side }, (_, line) => {
    const source = (index: number): number => (index % depth) * side ** 2 + line * side + Math.floor(index / depth);
    const primary = reshape(squash(tape, gather(tape, maps, [side, depth], source), knee), [side, depth, 1]);
    const weights = tape.learned(primary.size * classes * size, spread);
    return reshape(linear(tape, primary, { weights }), [side, classes, size]);
  });
}

/** Dynamic routing by agreement, from blocks of votes to one capsule for each class. */
function route(tape: Tape, blocks: readonly Tensor[], iterations: number, knee: number): Tensor {
  const [side, classes] = blocks[0].shape;
  const capsulesFor = (couplings: (votes: Tensor) => Tensor): Tensor => {
    const sums = blocks.map((votes) => einsum(tape, "ij,ijd->jd", couplings(votes), votes));
    return squash(tape, add(tape, ...sums), knee);
  };
  const even = tape.filled([side, classes], 1 / classes);
  const rounds = [capsulesFor(() => even)];
  while (rounds.length < iterations) {
    // The logits are the sum of all agreements so far, which is the agreement with the sum of the capsules so far.
    const total = add(tape, ...rounds);
    rounds.push(capsulesFor((votes) => softmax(tape, einsum(tape, "ijd,jd->ij", votes, total))));
  }
  return rounds[iterations - 1];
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
  const capsules = route(tape, castVotes(tape, fused, side, classes, capsuleSize, knee), iterations, knee);
  return { scores: einsum(tape, "jd,jd->j", capsules, capsules), fusionRate };
}
