export const MAX_COLUMNS = 20_000;
export const MAX_ROWS = 2 ** 30;
/** Of a model. Time and memory grow with rows times classes. */
export const MAX_CLASSES = 250;
