import { SECOND } from "../../core/time.ts";
import { type Login, NO_FINGERPRINT } from "../../input/messages/message.ts";
import type { History } from "../../traffic/history/history.ts";
import { Scope } from "../../traffic/history/history-key.ts";
import { HistoryTable, namesOf } from "../../traffic/history/history-table.ts";
import { type UseHistory, UseMark } from "../../traffic/history/use-history.ts";
import { AccountHistory, type Standing } from "./account-history.ts";
import { PacketWitness } from "./packet-witness.ts";

enum Tally {
  worth,
}

/** A round is one or more wrong passwords, between pauses. */
enum Mark {
  /** That of the streak which the record describes. */
  streakStart,
  lastTry,
  roundStart,
  /** From the start of the round before to that of this one. */
  lastInterval,
  evenIntervals,
  quickChanges,
  idleAccounts,
  usedAccounts,
  /** Its failures on accounts that were broken. */
  faults,
  typed,
  repeats,
}

const ROUND_PAUSE = 15 * SECOND;
/** How far an interval may differ from the one before. Guessers on the Internet keep within this. */
const DRIFT = 0.1;
/** The least in which a person enters something else and is refused. SSH needs a new command, and pauses to refuse. */
const CHANGE = { password: 0.8 * SECOND, account: 1.5 * SECOND, sshAccount: 4 * SECOND };
/** People get in more often than this for each failure, and a guesser has fewer answers that cannot be read. */
const LEAST_TAKEN = 0.1;

/** What a client's streak shows besides its counts. */
export interface Conduct {
  /** How many times in a row it has come back after the same interval as before. */
  readonly evenIntervals: number;
  /** How often it has changed its account or password faster than a person can, since it last repeated a try. */
  readonly quickChanges: number;
  /** The accounts that it tried: those that nobody has logged in to, and the others. */
  readonly idleAccounts: number;
  readonly usedAccounts: number;
  /** The share of its wrong passwords that were typed at a prompt. */
  readonly typedShare: number;
  /** Its failures that packets do not show to repeat an earlier try. */
  readonly freshFailures: number;
  /** Most of its failures were on accounts that had stopped working. */
  readonly meetsFault: boolean;
  /** Between its failures, a site answered some tries as it may answer a right password. */
  readonly isPartlyTaken: boolean;
  readonly mayHaveLoggedIn: boolean;
}

/** The timing of each failing client, and the standing of its accounts. It follows the client that `UseHistory` has in hand. */
export class ConductHistory {
  private readonly use: UseHistory;
  private readonly accounts: AccountHistory;
  private readonly witness: PacketWitness;
  private readonly table: HistoryTable;
  private slot = -1;

  constructor(history: History) {
    const layout = { tallies: namesOf(Tally), marks: namesOf(Mark), novelties: 0 };
    this.use = history.use;
    this.accounts = history.keep("accounts", new AccountHistory(history.sizes.useHistory / 8));
    this.witness = history.keep("witnessed", new PacketWitness(history.sizes.useHistory / 8));
    this.table = history.keep("conducts", new HistoryTable(layout, history.sizes.useHistory / 8));
  }

  addLogin(login: Login): void {
    const { use, table } = this;
    const client = use.slots[Scope.client];
    const isKnown = use.mark(client, UseMark.lastSuccess) > 0;
    const standing = this.accounts.addLogin(login, isKnown ? use.mark(client, UseMark.failures) : 0);
    this.witness.addLogin(login, login.fingerprint !== NO_FINGERPRINT && !use.isNew.user && !use.isNew.password);
    if (login.outcome !== "failed") return;
    this.slot = table.open(use.keyOf(client), login.time);
    if (!this.isCurrent) table.clear(this.slot, login.time);
    table.add(this.slot, Tally.worth);
    this.set(Mark.streakStart, use.mark(client, UseMark.streakStart));
    this.addAccount(login, standing);
    // The witness joins all of a client's servers, so packets keep to their own count.
    if (login.ends.logged) {
      const { typed, repeats } = this.witness.of(login);
      this.set(Mark.typed, typed);
      this.set(Mark.repeats, repeats);
    } else if (login.typed) table.addToMark(this.slot, Mark.typed);
    if (login.method !== "key") this.addTiming(login);
  }

  of(time: number): Conduct {
    const { use } = this;
    const client = use.slots[Scope.client];
    this.slot = this.table.find(use.keyOf(client), time);
    if (!this.isCurrent) this.slot = -1;
    const failures = use.mark(client, UseMark.failures);
    return {
      evenIntervals: this.get(Mark.evenIntervals),
      quickChanges: this.get(Mark.quickChanges),
      // After midnight each account counts again.
      idleAccounts: Math.min(this.get(Mark.idleAccounts), use.usersToday),
      usedAccounts: this.get(Mark.usedAccounts),
      typedShare: Math.min(1, this.get(Mark.typed) / Math.max(1, failures - use.mark(client, UseMark.keyFailures))),
      freshFailures: failures - this.get(Mark.repeats),
      meetsFault: 2 * this.get(Mark.faults) > failures,
      isPartlyTaken: failures > 0 && use.mark(client, UseMark.unrefused) >= LEAST_TAKEN * failures,
      mayHaveLoggedIn: use.mayHaveLoggedIn,
    };
  }

  private get isCurrent(): boolean {
    return this.get(Mark.streakStart) === this.use.mark(this.use.slots[Scope.client], UseMark.streakStart);
  }

  private addAccount({ user }: Login, { isIdle, isBroken }: Standing): void {
    const { table, slot } = this;
    if (user !== "" && this.use.isNew.user) table.addToMark(slot, isIdle ? Mark.idleAccounts : Mark.usedAccounts);
    if (isBroken) table.addToMark(slot, Mark.faults);
  }

  private addTiming({ time, service }: Login): void {
    const { table, slot } = this;
    const { isNew } = this.use;
    const gap = Math.abs(time - this.get(Mark.lastTry));
    const newAccount = service === "ssh" ? CHANGE.sshAccount : CHANGE.account;
    if (!isNew.user && !isNew.password) this.set(Mark.quickChanges, 0);
    else if (gap < (isNew.user ? newAccount : CHANGE.password)) table.addToMark(slot, Mark.quickChanges);
    if (gap >= ROUND_PAUSE) this.beginRound(time);
    this.set(Mark.lastTry, time);
  }

  private beginRound(time: number): void {
    const interval = this.get(Mark.roundStart) > 0 ? time - this.get(Mark.roundStart) : 0;
    const isEven = interval > 0 && Math.abs(interval - this.get(Mark.lastInterval)) <= DRIFT * interval;
    this.set(Mark.evenIntervals, isEven ? this.get(Mark.evenIntervals) + 1 : 0);
    this.set(Mark.lastInterval, interval);
    this.set(Mark.roundStart, time);
  }

  private get(mark: Mark): number {
    return this.table.mark(this.slot, mark);
  }

  private set(mark: Mark, value: number): void {
    this.table.setMark(this.slot, mark, value);
  }
}
