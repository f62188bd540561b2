import type { Input } from "../core/input.ts";

/** A file, a pipe or a member of an archive. */
export interface TableFile {
  readonly name: string;
  /** Absent for a pipe. */
  readonly size?: number;
  open(): Input | Promise<Input>;
}
