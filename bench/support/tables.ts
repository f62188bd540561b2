import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Random } from "weir-ids";
import { benchmarkSplit, cached } from "./inputs.ts";

interface Shape {
  readonly rows: number;
  readonly columns: number;
  readonly classes: number;
}

const SHAPES: Record<string, Shape> = {
  wide: { rows: 4000, columns: 2000, classes: 4 },
  "many-class": { rows: 20_000, columns: 30, classes: 100 },
  short: { rows: 20_000, columns: 30, classes: 5 },
  tall: { rows: 200_000, columns: 30, classes: 5 },
};
const TEST_SHARE = 0.25;
/** The other columns are noise. */
const TELLING_COLUMNS = 20;
const SERVICES = ["http", "dns", "ssh", "smtp", "ftp", "ntp", "ldap", "other"];

/** Overlapping clouds, one for each class, as counts, skewed quantities and a category. No row repeats another. */
function writeClouds(path: string, { rows, columns, classes }: Shape, seed: number): void {
  const places = new Random(0);
  const centres = Array.from({ length: classes }, () => Array.from({ length: TELLING_COLUMNS }, () => places.normal()));
  const random = new Random(seed);
  const names = Array.from({ length: columns - 1 }, (_, column) => `f${column}`);
  writeFileSync(path, `service,${names},label\n`);
  const line = (): string => {
    const label = random.below(classes);
    const cells = names.map((_, column) => {
      const value = Math.exp(0.7 * (centres[label][column] ?? 0) + random.normal());
      return column % 2 === 0 ? value.toFixed(3) : Math.floor(10 * value);
    });
    return `${SERVICES[(label + random.below(6)) % SERVICES.length]},${cells},${label === 0 ? "normal" : `attack${label}`}\n`;
  };
  for (let row = 0; row < rows; row += 1000) appendFileSync(path, Array.from({ length: 1000 }, line).join(""));
}

/** The prefix of a public split, or of a generated one: `wide`, `many-class`, `short` or `tall`. */
export async function tableSplit(name: string): Promise<string> {
  const shape = SHAPES[name];
  if (!shape) return benchmarkSplit(name);
  await cached(`${name}-test.csv`, (path) => writeClouds(path, { ...shape, rows: shape.rows * TEST_SHARE }, 2));
  return (await cached(`${name}-train.csv`, (path) => writeClouds(path, shape, 1))).replace(/-train\.csv$/, "");
}

/** A CSV file with three columns of text that seldom repeats. */
export function identifierTable(): Promise<string> {
  const random = new Random(1);
  const line = (_: unknown, row: number): string => {
    const id = [0, 1].map(() => random.below(2 ** 30).toString(36)).join("");
    const address = [10, random.below(256), random.below(256), random.below(256)].join(".");
    const time = new Date(1.7e12 + 370 * row).toISOString();
    return `C${id},${address},${time},${random.below(100_000)},${random.pick(SERVICES)}\n`;
  };
  return cached("identifiers.csv", (path) =>
    writeFileSync(path, `uid,source,time,bytes,service\n${Array.from({ length: 300_000 }, line).join("")}`),
  );
}

const scratchFiles = new Set<string>();
process.once("exit", () => {
  for (const path of scratchFiles) rmSync(path, { force: true });
});

/** A path for a model or other output, which is removed at the end of the run. */
export function scratchFile(name: string): string {
  const path = join(tmpdir(), `weir-bench-${process.pid}-${name}`);
  scratchFiles.add(path);
  return path;
}
