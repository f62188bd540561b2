export interface Progress {
  /** What is being done, such as "Growing trees". */
  task: string;
  done: number;
  /** Absent when the end is unknown, as for a pipe. */
  total?: number;
}

/** What every long-running library call accepts. */
export interface RunOptions {
  signal?: AbortSignal;
  /** Defaults to every core. Results never depend on it. */
  threads?: number;
  onProgress?: (progress: Progress) => void;
  /** Something the user should know that is not a result, as one sentence. */
  onNotice?: (notice: string) => void;
}
