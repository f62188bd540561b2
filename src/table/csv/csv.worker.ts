import { type Filled, Filler, type FillJob } from "./fill.ts";

export function fillBlocks(job: FillJob): Filled {
  const filler = new Filler(job);
  while (filler.next());
  return filler.result;
}
