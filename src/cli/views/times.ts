/** Of milliseconds. Other programs write to the store too, and a time of theirs that is no date must not hide every row. */
export const isoTime = (time: number): string => new Date(time).toJSON() ?? "unknown";

export const clockTime = (time: number): string => isoTime(time).slice(0, 19).replace("T", " ");
