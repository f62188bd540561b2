import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { chooseTrafficInput, createDetector, detectIncidents, InputError } from "weir-ids";
import { scratchFolder, weir } from "../support/weir.ts";
import { writeBaselineInputs } from "./baselines/inputs.ts";

const scratch = scratchFolder();
const files = writeBaselineInputs(scratch);
const line = (at) =>
  `203.0.113.${at % 200} - - [01/Jan/2026:00:00:${`${at % 60}`.padStart(2, "0")} +0000] "GET /a?id=${at}%27+or+1=1--&token=x HTTP/1.1" 200 5 "-" "curl/8"\n`;
writeFileSync(scratch("access.log"), Array.from({ length: 2000 }, (_, at) => line(at)).join(""));

/** A folder is read on a second thread, however little it holds. */
const folders = Object.fromEntries(
  Object.entries({ ...files, "access.log": scratch("access.log") }).map(([name, path]) => {
    mkdirSync(scratch(`${name}.d`));
    copyFileSync(path, scratch(`${name}.d`, basename(path)));
    return [name, scratch(`${name}.d`)];
  }),
);

/** The order of fields may differ. */
const comparable = (_, value) =>
  ArrayBuffer.isView(value) ? `${value}` : value?.constructor === Object || value?.type ? sorted(value) : value;
const sorted = (record) => Object.fromEntries(Object.entries(record).sort(([a], [b]) => a.localeCompare(b)));

async function observed(folder, threads) {
  const seen = [];
  const note = (value) => seen.push(JSON.stringify(value, comparable));
  const detector = await createDetector({ onObservation: note, onIncident: note, onTraffic: note });
  const input = chooseTrafficInput([folder], {});
  await input.feed(detector, { threads, onNotice: note });
  detector.finish();
  return [...seen, detector.counters, input.counters];
}

test.each(Object.keys(folders))(
  "%s gives the same observations and incidents on one thread and on two",
  async (name) => {
    const alone = await observed(folders[name], 1);
    expect(alone.length).toBeGreaterThan(100);
    expect(await observed(folders[name], 2)).toEqual(alone);
  },
);

test("the command prints the same at any thread count", () => {
  const [alone, split] = ["1", "2"].map((threads) => weir(["detect", folders.sample, "--json", "--threads", threads]));
  expect(alone.stdout).toContain('"closed"');
  expect([split.status, split.stdout, split.stderr]).toEqual([0, alone.stdout, alone.stderr]);
});

test("the second thread's refusals and notices reach the caller", async () => {
  mkdirSync(scratch("cut"));
  await expect(detectIncidents([scratch("cut")], {}, { threads: 2 })).rejects.toBeInstanceOf(InputError);
  writeFileSync(scratch("cut", "a.pcap"), readFileSync(files["ipv4.pcap"]).subarray(0, 1_000_001));
  const notices = [];
  await detectIncidents([scratch("cut")], {}, { threads: 2, onNotice: (notice) => notices.push(notice) });
  expect(notices.join()).toContain("is cut off");
});

test("an abort, or a caller that throws, ends the second thread", async () => {
  const stopper = new AbortController();
  const options = { threads: 2, signal: stopper.signal, onProgress: () => stopper.abort(new Error("enough")) };
  await expect(detectIncidents([folders["access.log"]], {}, options)).rejects.toThrow("enough");
  const onProgress = () => {
    throw new Error("broken");
  };
  await expect(detectIncidents([folders["access.log"]], {}, { threads: 2, onProgress })).rejects.toThrow("broken");
});

test("a pipe gives the same at any thread count", () => {
  const input = readFileSync(files.sample);
  const [alone, split] = ["1", "2"].map((threads) => weir(["detect", "-", "--json", "--threads", threads], { input }));
  expect(alone.stdout).toContain('"closed"');
  expect([split.status, split.stdout, split.stderr]).toEqual([0, alone.stdout, alone.stderr]);
});

const onLinux = test.runIf(process.platform === "linux");
function namedPipe(name) {
  execFileSync("mkfifo", [scratch(name)]);
  return scratch(name);
}

onLinux.each([1, 2])("a named pipe is read from a late writer to its end, on %i threads", async (threads) => {
  const pipe = namedPipe(`late-${threads}`);
  const found = detectIncidents([pipe], {}, { threads });
  await setTimeout(300);
  await writeFile(pipe, readFileSync(files.sample));
  expect((await found).reports).toHaveLength(3);
});

/** Resolves once the run has reported an incident. Its pipe then stays open and silent. */
async function watchedPipe(name, options) {
  const writer = await open(namedPipe(name), "r+");
  let run: Promise<unknown>;
  const reported = new Promise((onReport) => {
    run = detectIncidents([scratch(name)], {}, { ...options, onReport });
  });
  await Promise.all([writer.writeFile(readFileSync(files.sample)), reported]);
  return { ended: run.finally(() => writer.close()) };
}

onLinux.each([1, 2])("an abort ends the wait on a silent named pipe, on %i threads", async (threads) => {
  const stopper = new AbortController();
  const { ended } = await watchedPipe(`silent-${threads}`, { threads, signal: stopper.signal });
  await setTimeout(300);
  stopper.abort();
  expect((await ended).counters.packets).toBeGreaterThan(0);
});

onLinux("a program can watch more pipes than it has cores", async () => {
  const stopper = new AbortController();
  const runs = [];
  for (let at = 0; at <= Math.min(8, availableParallelism()); at++)
    runs.push(await watchedPipe(`many-${at}`, { threads: 2, signal: stopper.signal }));
  stopper.abort();
  for (const { ended } of runs) expect((await ended).counters.incidents).toBeGreaterThan(0);
});
