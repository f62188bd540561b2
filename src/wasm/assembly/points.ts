// Distances between rows, for SVMs and kernel PCA. src/wasm/points.ts describes the functions.

export { compareRows, compareWithTile, gatherFloats, packRows, writeRows } from "./points/distance";
export { descend, pickViolators, rowProduct, solveSubproblem, subtractRows } from "./points/solver";
export { dotRows } from "./shared/matrix";
