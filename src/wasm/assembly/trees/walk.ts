// Scores one row. It goes down all trees a level at a time, with no branch on its values, so that the processor works
// on many trees at once.

import {
  CATEGORIES,
  classes,
  columns,
  descending,
  LEAF,
  MISSING_BIN,
  MISSING_LEFT,
  nodes,
  reached,
  rights,
  roots,
  scores,
  sets,
  starts,
  values,
} from "./state";

function nodeAt(at: usize): u32 {
  return load<u32>(nodes + (at << 2));
}

function goesLeft(at: usize): bool {
  const node = inline.always(nodeAt(at));
  const bin = u32(load<u8>(columns + (node >> 10)));
  if ((node & 3) === CATEGORIES) {
    const set = sets + (load<usize>(starts + (at << 2)) << 2);
    return bool((load<u8>(set + (bin >> 3)) >> u8(bin & 7)) & 1);
  }
  return bool(u32(bin <= ((node >> 2) & 255)) | (u32(bin === MISSING_BIN) & u32((node & 3) === MISSING_LEFT)));
}

/** Notes the node that a tree has come to, and lists the tree at `end` unless that is a leaf. Gives the list's new end. */
function arrive(tree: usize, at: usize, end: usize): usize {
  store<usize>(reached + (tree << 2), at);
  store<usize>(end, tree);
  return end + (usize((inline.always(nodeAt(at)) & 3) !== LEAF) << 2);
}

function addLeaf(at: usize): void {
  const first = load<usize>(starts + (at << 2));
  for (let term = first, end = first + (inline.always(nodeAt(at)) >> 10); term < end; term++) {
    const score = scores + (usize(load<u16>(classes + (term << 1))) << 2);
    store<f32>(score, load<f32>(score) + load<f32>(values + (term << 2)));
  }
}

/** `columns` holds one bin for each feature, and `scores` one for each class. */
export function walkRow(trees: usize): void {
  let end = descending;
  for (let tree: usize = 0; tree < trees; tree++)
    end = inline.always(arrive(tree, load<usize>(roots + (tree << 2)), end));
  while (end > descending) {
    const last = end;
    end = descending;
    for (let entry = descending; entry < last; entry += 4) {
      const tree = load<usize>(entry);
      const at = load<usize>(reached + (tree << 2));
      const next = select<usize>(at + 1, load<usize>(rights + (at << 2)), inline.always(goesLeft(at)));
      end = inline.always(arrive(tree, next, end));
    }
  }
  for (let tree: usize = 0; tree < trees; tree++) inline.always(addLeaf(load<usize>(reached + (tree << 2))));
}
