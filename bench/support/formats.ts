import { execFileSync } from "node:child_process";
import { cached } from "./inputs.ts";
import { PEER_PYTHON } from "./measure.ts";
import { tableSplit } from "./tables.ts";

/** How pandas writes a table `t` to `path`, and reads it back. */
export const FORMATS = {
  csv: ["", "pandas.read_csv(path)"],
  "csv.gz": ["t.to_csv(path, index=False)", "pandas.read_csv(path)"],
  "quoted.csv": ["t.to_csv(path, index=False, quoting=2)", "pandas.read_csv(path)"],
  jsonl: ["t.to_json(path, orient='records', lines=True)", "pandas.read_json(path, lines=True)"],
  parquet: ["t.to_parquet(path)", "pandas.read_parquet(path)"],
};

export async function savedAs(table: string, format: keyof typeof FORMATS): Promise<string> {
  const csv = `${await tableSplit(table)}-train.csv`;
  if (format === "csv") return csv;
  const script = `import sys, pandas; t, path = pandas.read_csv(sys.argv[1]), sys.argv[2]; ${FORMATS[format][0]}`;
  return cached(`${table}.${format}`, (path) => execFileSync(PEER_PYTHON, ["-c", script, csv, path]));
}
