import { type FilledBlock, Filler, type FillJob } from "./fill.ts";

export function fillBlocks(job: FillJob): FilledBlock[] {
  const filler = new Filler(job);
  while (filler.next());
  return filler.filled;
}

/** Calling it starts a thread and loads this module there. */
export function wake(): void {}
