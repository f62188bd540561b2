import { ADDRESS_WORDS } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import type { Login } from "../../input/messages/message.ts";
import { SOURCE } from "../../input/packets/packet.ts";
import { HistoryKey, Scope } from "../../traffic/history/history-key.ts";
import { HistoryTable, namesOf } from "../../traffic/history/history-table.ts";
import { hashText } from "../../traffic/messages/hash-text.ts";

/** A success or some work this long ago still makes a client known, and an account one that is in use. */
export const KNOWN_FOR = 30 * 86_400 * SECOND;

enum Tally {
  worth,
}

enum Mark {
  /** When it was last tried and not seen to be refused. */
  lastUse,
  /** When, and on which port, it began to fail as no stranger can make it fail, unless it has worked since. */
  faultStart,
  faultPort,
  /** The known clients that it has refused since it last worked. */
  refusedClients,
}

/** A guesser's list of names must not displace the accounts that are in use. */
const USE_WORTH = 1000;
/** One forgotten job must not shield an account from blocks for good. */
const FAULT_LASTS = 3600 * SECOND;
/** Where tries name no account, one client's failure may be that of its own account alone. */
const NAMELESS_WITNESSES = 2;

/** What is known of the account of one try. */
export interface Standing {
  /** Nobody has logged in to it. */
  readonly isIdle: boolean;
  /** It used to work, and now refuses its own clients or is said not to exist. */
  readonly isBroken: boolean;
}

/** How each account name has fared, on any service. Only the name's hash is kept. A service stands for the accounts that it hides. */
export class AccountHistory extends HistoryTable {
  private readonly key = new HistoryKey();
  private readonly name = new Int32Array(2 * ADDRESS_WORDS);

  constructor(capacity: number) {
    super({ tallies: namesOf(Tally), marks: namesOf(Mark), novelties: 0 }, capacity);
  }

  /** `knownFailures` is how often in a row the client has failed, if it has logged in before, and otherwise 0. */
  addLogin({ user, time, ends, outcome, noSuchUser }: Login, knownFailures: number): Standing {
    const isNamed = user !== "";
    this.name[SOURCE] = hashText(isNamed ? user.toLowerCase() : `\0${ends.server} ${ends.serverPort}`);
    const slot = this.open(this.key.set(this.name, 0, 0).of(Scope.source), time);
    const isWithin = (mark: Mark, span: number): boolean =>
      this.mark(slot, mark) > 0 && time - this.mark(slot, mark) < span;
    this.add(slot, Tally.worth, outcome === "failed" ? 1 : USE_WORTH);
    if (outcome !== "failed") this.setMark(slot, Mark.lastUse, time);
    const isIdle = !isWithin(Mark.lastUse, KNOWN_FOR);
    if (outcome === "succeeded") for (const mark of [Mark.faultStart, Mark.refusedClients]) this.setMark(slot, mark, 0);
    const isWitness = isNamed ? knownFailures > 0 || noSuchUser : knownFailures === 1;
    if (outcome === "failed" && !isIdle && isWitness && this.mark(slot, Mark.faultStart) === 0) {
      this.addToMark(slot, Mark.refusedClients);
      if (isNamed || this.mark(slot, Mark.refusedClients) >= NAMELESS_WITNESSES) {
        this.setMark(slot, Mark.faultStart, time);
        this.setMark(slot, Mark.faultPort, ends.serverPort);
      }
    }
    return {
      isIdle,
      isBroken: isWithin(Mark.faultStart, FAULT_LASTS) && this.mark(slot, Mark.faultPort) === ends.serverPort,
    };
  }
}
