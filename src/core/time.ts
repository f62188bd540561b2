/** Times are microseconds since 1970, UTC, which a double holds exactly until the year 2255. */
export const SECOND = 1e6;
