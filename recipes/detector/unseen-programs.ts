import type { Model } from "weir-ids";
import { isStale, type LabRecording, labRecordings } from "../lab/recordings.ts";
import { isWindowKind } from "./evidence.ts";
import type { Fold } from "./folds.ts";
import { fileFeed } from "./incidents.ts";
import { isAttacker, serverLogs } from "./lab-runs.ts";
import { blockTime, names, type Outcome, outcomeOf, summaryOf, withoutRules } from "./outcome.ts";

const MOST_WRONG_PASSWORDS = 10;
const FLOOD_SECONDS = { reported: 1, blocked: 5 };
/** The jails that read the logs that Weir reads. */
const COMMON_JAILS = ["sshd", "nginx-http-auth", "apache-auth"];
/** Most logs give whole seconds. */
const LOG_RESOLUTION = 1;

export interface JudgedRun {
  readonly run: LabRecording;
  readonly packets: Outcome;
  /** Absent where the server wrote no log that Weir reads. */
  readonly logs?: Outcome;
  readonly both: Outcome;
}

export async function judgeRun(run: LabRecording, models?: readonly Model[]): Promise<JudgedRun> {
  const packets = await outcomeOf(fileFeed([run.capturePath]), models);
  const paths = serverLogs(run);
  if (paths.length === 0) return { run, packets, both: packets };
  const logs = await outcomeOf(fileFeed(paths), models);
  return { run, packets, logs, both: await outcomeOf(fileFeed([run.capturePath, ...paths]), models) };
}

const isJudgedAttack = (truth: string): boolean => isWindowKind(truth) || truth === "password-guessing";
const attackersOf = ({ clients }: LabRecording) => clients.filter(({ role }) => role === "attacker");
const isFound = (run: LabRecording, { incidents }: Outcome): boolean =>
  incidents.some((incident) => attackersOf(run).some(({ address }) => names(incident, address)));

/** Prints how many of the cases pass, and names those that do not. */
function tally(what: string, cases: readonly JudgedRun[], passes: (judged: JudgedRun) => boolean, list = true): void {
  const failed = cases.filter((judged) => !passes(judged));
  console.log(`${what}: ${cases.length - failed.length} of ${cases.length}.`);
  if (list) for (const { run, both } of failed) console.log(`    ${run.name}: ${summaryOf(both)}`);
}

function wrongPasswordsBeforeBlock({ run, packets }: JudgedRun): number {
  const counts = attackersOf(run).map(
    ({ address, logins }) => logins.filter(({ time }) => time <= blockTime(packets, address)).length,
  );
  return Math.max(...counts);
}

/** What packets show of a guesser's tries. */
function sightOf({ run }: JudgedRun): string {
  if (/tls|https/.test(run.scenario)) return "under TLS";
  if (/^(ssh|dropbear)/.test(run.scenario)) return "over SSH";
  const isHashed = /^(postgres|mariadb|smb|kerberos)/.test(run.scenario) && !run.parameters.sprayed;
  return isHashed ? "of one account's hashed password" : "whose passwords or accounts are in the clear";
}

function printBesideFail2ban(results: readonly JudgedRun[]): void {
  const bans = results.flatMap((judged) =>
    (judged.run.fail2ban?.bans ?? [])
      .filter(
        ({ jail, address }, at, all) =>
          COMMON_JAILS.includes(jail) && all.findIndex((ban) => ban.address === address) === at,
      )
      .map((ban) => ({
        ...judged,
        banned: ban.time,
        right: isAttacker(judged.run, ban.address),
        blocked: judged.logs ? blockTime(judged.logs, ban.address) : Number.POSITIVE_INFINITY,
      })),
  );
  const [right, wrong] = [true, false].map((wanted) => bans.filter((ban) => ban.right === wanted));
  const of = (judged: JudgedRun) => judged as (typeof bans)[number];
  tally("Attackers that fail2ban bans and Weir blocks, from the logs", right, (ban) =>
    Number.isFinite(of(ban).blocked),
  );
  tally("Of those, no later", right, (ban) => of(ban).blocked <= of(ban).banned + LOG_RESOLUTION);
  tally("Innocent clients that fail2ban bans and Weir spares", wrong, (ban) => !Number.isFinite(of(ban).blocked));
}

export function printRuns(results: readonly JudgedRun[], list = true): void {
  const ordinary = results.filter(({ run }) => run.truth === "ordinary");
  const scored = ordinary.filter(({ both }) => both.judged > 0);
  const attacks = results.filter(({ run }) => isJudgedAttack(run.truth));
  const outcomes = ({ packets, logs, both }: JudgedRun): Outcome[] => [packets, logs ?? packets, both];
  const sparesInnocents = (judged: JudgedRun): boolean =>
    outcomes(judged).every(({ blocks }) => blocks.every(({ range }) => isAttacker(judged.run, `${range}`)));
  console.log(`${ordinary.length} ordinary runs, of which ${scored.length} gave a model a row to score.`);
  // Such a client sends what a guesser sends, so it has a figure of its own.
  const isTwin = ({ run }: JudgedRun): boolean => isStale(run);
  tally(
    "With no block",
    scored.filter((judged) => !isTwin(judged)),
    sparesInnocents,
  );
  tally("With no block, of those whose password was stale from the start", scored.filter(isTwin), sparesInnocents);
  const isQuiet = (judged: JudgedRun): boolean => outcomes(judged).every(({ incidents }) => incidents.length === 0);
  tally("With no incident", scored, isQuiet, list);
  tally(
    "Of those whose password was stale from the start",
    scored.filter(({ run }) => isStale(run)),
    isQuiet,
    false,
  );
  tally(
    "Attack runs that spare their innocent clients",
    attacks.filter(({ run }) => run.clients.some(({ role }) => role === "innocent")),
    sparesInnocents,
  );
  tally(
    "And name none of them",
    attacks.filter(({ run }) => run.clients.some(({ role }) => role === "innocent")),
    ({ run, both }) =>
      both.incidents.every(({ sources }) =>
        sources.every(({ address, takesPart }) => !takesPart || isAttacker(run, address)),
      ),
    list,
  );
  tally("Attack runs found from packets alone", attacks, ({ run, packets }) => isFound(run, packets), false);
  tally("Attack runs found from packets and logs", attacks, ({ run, both }) => isFound(run, both), list);
  if (!list) return;
  tally(
    "Found as one incident of the right kind",
    attacks.filter(({ run, both }) => isFound(run, both)),
    ({ run, both }) => both.incidents.length === 1 && both.incidents[0].kind === run.truth,
  );
  const guessers = attacks.filter(({ run }) =>
    attackersOf(run).some(({ wrongPasswords }) => wrongPasswords > MOST_WRONG_PASSWORDS),
  );
  for (const sight of new Set(guessers.map(sightOf))) {
    const cases = guessers.filter((judged) => sightOf(judged) === sight);
    tally(`Guessers ${sight} blocked from packets`, cases, ({ packets }) => packets.blocks.length > 0);
    tally(
      `Within ${MOST_WRONG_PASSWORDS} wrong passwords`,
      cases,
      (judged) => wrongPasswordsBeforeBlock(judged) <= MOST_WRONG_PASSWORDS,
    );
  }
  const floods = attacks.filter(({ run }) => run.truth.endsWith("-flood"));
  const since = ({ run }: JudgedRun, time: number): number => time - (run.attack?.start ?? 0);
  tally(
    `Floods reported within ${FLOOD_SECONDS.reported} s`,
    floods,
    (judged) => since(judged, judged.packets.firstReport) <= FLOOD_SECONDS.reported,
  );
  const provable = floods.filter(({ run }) => run.truth === "http-flood" || run.truth === "connection-flood");
  tally(
    `Floods with handshakes blocked within ${FLOOD_SECONDS.blocked} s`,
    provable,
    (judged) => since(judged, judged.packets.blocks.at(0)?.time ?? Number.POSITIVE_INFINITY) <= FLOOD_SECONDS.blocked,
  );
  printBesideFail2ban(results);
}

const judgedRuns = () => labRecordings().filter(({ truth }) => truth === "ordinary" || isJudgedAttack(truth));

/** For a lab that was recorded after the bundled models were fitted. */
export async function checkNewRecordings(): Promise<void> {
  const results: JudgedRun[] = [];
  for (const run of judgedRuns()) results.push(await judgeRun(run));
  printRuns(results);
}

/** Runs each lab program's recordings through models that were made without that program. */
export async function checkUnseenPrograms(folds: readonly Fold[]): Promise<void> {
  const runs = judgedRuns();
  const [on, off]: JudgedRun[][] = [[], []];
  for (const { leftOut, models } of folds) {
    for (const run of runs.filter(({ program }) => leftOut.includes(program))) {
      const judged = await judgeRun(run, withoutRules(models));
      off.push(judged);
      // The rules only take findings away or rename them.
      on.push(judged.packets.incidents.length > 0 ? await judgeRun(run, models) : judged);
    }
  }
  printRuns(on);
  console.log("With the rules off:");
  printRuns(off, false);
}
