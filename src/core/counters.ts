/** Named totals, shown to the user and exported as metrics. */
export type Counters = Readonly<Record<string, number>>;
