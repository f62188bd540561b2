import { writeFileSync } from "node:fs";
import { Random } from "weir-ids";
import { benchmarkCapture, cached } from "./support/inputs.ts";
import { libraryCommand, measureInTurn, threeDigits } from "./support/measure.ts";

const ENTRIES = 1_000_000;

/** Seven in ten are addresses, one a range, and two names. */
function writeList(path: string, entries: number): void {
  const random = new Random(1);
  const subnet = (): string => `${11 + random.below(110)}.${random.below(256)}.${random.below(256)}`;
  const entry = (at: number): string => {
    if (at % 10 < 2) return `${(random.int32() >>> 0).toString(36)}.example`;
    return `${subnet()}.${random.below(256)}${at % 10 === 2 ? `/${24 + random.below(8)}` : ""}`;
  };
  writeFileSync(path, Array.from({ length: entries }, (_, at) => `${entry(at)}\n`).join(""));
}

/** Prints the CPU seconds of reading the lists, and of all that follows. */
const SCRIPT = `const cpu = () => { const { user, system } = process.cpuUsage(); return (user + system) / 1e6; };
  const began = cpu();
  const intel = args[1] ? await weir.Intel.read([args[1]]) : undefined;
  const loaded = cpu();
  let listed = 0;
  const detector = await weir.createDetector({ intel, onIncident: ({ kind, state }) => { listed += kind === "listed" && state === "open"; } });
  await weir.readPackets([args[0]], (packet) => detector.addPacket(packet));
  detector.finish();
  console.log(JSON.stringify([loaded - began, cpu() - loaded, listed]));`;

const sizes = [10, ENTRIES];
const lists = [
  "",
  ...(await Promise.all(sizes.map((size) => cached(`list-${size}.txt`, (path) => writeList(path, size))))),
];
const rows = [];
for (const kind of ["mixed", "flood"] as const) {
  const capture = await benchmarkCapture(kind, 2_000_000, 3);
  const runs = measureInTurn(lists.map((list) => libraryCommand(SCRIPT, capture, list)));
  for (const [at, { stdout, megabytes }] of runs.entries()) {
    const [reading, detecting, listed] = JSON.parse(stdout).map(threeDigits);
    const entries = [0, ...sizes][at];
    rows.push({
      capture: kind,
      entries,
      "reading, CPU s": reading,
      "detecting, CPU s": detecting,
      listed,
      MB: threeDigits(megabytes),
    });
  }
}
console.table(rows);
