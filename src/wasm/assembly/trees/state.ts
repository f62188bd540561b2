// The addresses of an ensemble's arrays. The trees are in the form of src/model/trees/nodes.ts.

export let nodes: usize = 0;
export let rights: usize = 0;
export let starts: usize = 0;
export let roots: usize = 0;
/** For each feature, a set of the bins at which some tree splits it. */
export let splits: usize = 0;
export let features: usize = 0;
export let sets: usize = 0;
export let classes: usize = 0;
export let values: usize = 0;
export let covers: usize = 0;
/** For each node, the mean score and the weight of the training rows that passed it. */
export let means: usize = 0;
export let weights: usize = 0;
/** Feature after feature, and class after class, each padded to whole groups. */
export let columns: usize = 0;
export let scores: usize = 0;
export let current: usize = 0;
/** The lists of the right branches still to visit, and for each its node and where its list starts. */
export let waiting: usize = 0;
export let frames: usize = 0;
/** For one row: the node that it has reached in each tree, and the trees in which that is not yet a leaf. */
export let reached: usize = 0;
export let descending: usize = 0;

export const LEAF: u32 = 0;
export const MISSING_LEFT: u32 = 2;
export const CATEGORIES: u32 = 3;
export const MISSING_BIN: u32 = 255;
export const SET_WORDS: u32 = 8;
