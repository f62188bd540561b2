// Distances between rows, for SVMs, nearest neighbours and kernel PCA. src/kernels/points.ts describes the functions.

export { compareRows, compareWithTile, gatherFloats, keepNearest, packRows, writeRows } from "./points/distance";
export { descend, pickViolators, rowProduct, solveSubproblem, subtractRows } from "./points/solver";
export { dotRows } from "./shared/matrix";
