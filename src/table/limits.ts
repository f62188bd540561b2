export const MAX_COLUMNS = 20_000;
export const MAX_ROWS = 2 ** 30;
/** Of a model. Time and memory grow with rows times classes. */
export const MAX_CLASSES = 250;

const [FREE_CELLS, CELLS_PER_VALUE] = [2 ** 24, 256];

/** A table has a cell for every column of every row, so a large one must not be nearly all filling. */
export function isTooSparse(cells: number, values: number): boolean {
  return cells > Math.max(FREE_CELLS, CELLS_PER_VALUE * values);
}

/** A table this short can count upwards or never repeat a word by chance. */
export const MIN_TELLING_ROWS = 50;
