import { type Filled, Filler, type FillJob } from "./fill.ts";

export function fillBlocks(job: FillJob): Filled {
  const filler = new Filler(job);
  while (filler.next());
  return filler.result;
}

/** Calling it starts a thread and loads this module there. */
export function wake(): void {}
