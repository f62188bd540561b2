export { formatAddress, Network, parseAddress } from "./address.ts";
export { InputError } from "./errors.ts";
export { deriveSeed, Random } from "./random.ts";
export type { Progress, RunOptions } from "./run-options.ts";
