import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { LONG_SECONDS, type PlannedRun, plannedRuns } from "./catalogue.ts";
import { FACTS_FILE, labFolder } from "./recordings.ts";
import { waitForTurn } from "./rig/turnstile.ts";

const LONG_RUNS_AT_ONCE = 40;
const SETUP_SECONDS = 300;
const TAKEN = 75;

const command = new Command("npm run lab --")
  .description("Records real programs in network namespaces, into $WEIR_LAB. Runs that are there already are skipped.")
  .argument("[PATTERN...]", "regular expressions; only runs whose name matches one are recorded")
  .option("--list", "print the runs that are still to be recorded, and record nothing")
  .option("--jobs <N>", "short runs at a time", Number, 20)
  .option("--seed <N>", "draws other parameters for every run; give it a $WEIR_LAB of its own", Number, 0)
  .parse();
const { list, jobs, seed } = command.opts<{ list?: boolean; jobs: number; seed: number }>();
const lab = labFolder();
const isRecorded = ({ name }: PlannedRun): boolean => existsSync(join(lab, name, FACTS_FILE));
const refuse = (message: string): never => command.error(message, { exitCode: 2 });

function missingPackages(runs: PlannedRun[]): string[] {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the format is dpkg's
  const states = execFileSync("dpkg-query", ["-Wf", "${Package} ${db:Status-Status}\n"], { encoding: "utf8" });
  const known = new Set(states.split("\n"));
  return [...new Set(runs.flatMap(({ packages }) => packages))]
    .filter((name) => !known.has(`${name} installed`))
    .sort();
}

/** Records one run in new namespaces, which end with it, or with this process, and take all its programs along. */
async function record(run: PlannedRun): Promise<void> {
  await waitForTurn();
  if (isRecorded(run)) return;
  const [draft, failed] = [".recording", ".failed"].map((folder) => join(lab, folder, run.name));
  const child = spawn(
    "setpriv",
    [
      ...["--pdeathsig", "KILL", "--bounding-set", "-sys_time"],
      ...["flock", "--no-fork", "--nonblock", "--conflict-exit-code", `${TAKEN}`, `${draft}.lock`],
      ...["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child"],
      ...[process.execPath, "--import", "tsx", join(import.meta.dirname, "record.ts"), run.name, draft, `${seed}`],
    ],
    {
      cwd: import.meta.dirname,
      env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin", LANG: "C.UTF-8", TZ: "UTC" },
      stdio: ["ignore", "inherit", "inherit"],
      timeout: (1.5 * run.seconds[1] + SETUP_SECONDS) * 1000,
      killSignal: "SIGKILL",
    },
  );
  const [status] = await once(child, "exit");
  if (status === TAKEN) return;
  rmSync(failed, { recursive: true, force: true });
  if (existsSync(draft)) renameSync(draft, status === 0 ? join(lab, run.name) : failed);
  rmSync(`${draft}.lock`, { force: true });
  if (status === 0) return console.log(`recorded ${run.name}`);
  console.log(`FAILED ${run.name}${child.killed ? ", out of time" : ""}; see ${failed}`);
  process.exitCode = 1;
}

async function recordAll(runs: PlannedRun[], atOnce: number): Promise<void> {
  const queue = runs.values();
  const work = async (): Promise<void> => {
    for (const run of queue) await record(run);
  };
  await Promise.all(Array.from({ length: Math.min(atOnce, runs.length) }, work));
}

const patterns = command.args.map((pattern) => new RegExp(pattern));
const chosen = (await plannedRuns(seed)).filter(
  ({ name }) => !patterns.length || patterns.some((one) => one.test(name)),
);
if (chosen.length === 0) refuse(`No run's name matches ${command.args.join(" or ")}; --list prints the names.`);
if (!(Number.isInteger(jobs) && jobs > 0)) refuse("--jobs takes a whole number, 1 or more.");
if (!Number.isInteger(seed)) refuse("--seed takes a whole number.");
// Every scenario's first run comes before any second one, so a lab that is stopped early is still varied.
const runs = chosen.filter((run) => !isRecorded(run)).sort((one, other) => one.number - other.number);

if (list) {
  for (const { name, scenario, seconds } of runs) {
    console.log(`${name}\t${scenario.truth ?? "ordinary"}\t${seconds.join(" to ")} s`);
  }
} else {
  const missing = missingPackages(runs).join(" ");
  if (missing)
    refuse(`The lab lacks Debian packages. Install them with:\napt-get install --no-install-recommends ${missing}`);
  if (process.getuid?.() !== 0) refuse("The lab makes network namespaces, which needs root.");
  for (const folder of [".recording", ".failed"]) mkdirSync(join(lab, folder), { recursive: true });
  console.error(`Recording ${runs.length} of ${chosen.length} runs into ${lab}`);

  const long = runs.filter(({ seconds }) => seconds[1] >= LONG_SECONDS[0]);
  const heavy = runs.filter((run) => !long.includes(run) && run.scenario.heavy);
  const short = runs.filter((run) => !long.includes(run) && !run.scenario.heavy);
  long.sort((one, other) => other.seconds[1] - one.seconds[1]);
  await Promise.all([recordAll(long, LONG_RUNS_AT_ONCE), recordAll(short, jobs).then(() => recordAll(heavy, 1))]);
}
