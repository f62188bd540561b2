import { ADDRESS_WORDS } from "../../core/address.ts";
import { readAddressText } from "../../core/read-address.ts";
import { SECOND } from "../../core/time.ts";
import { type Ends, fingerprint, type Login, NO_FINGERPRINT } from "../../input/messages/message.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../conversations/ended-conversation.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf, Span } from "./history-table.ts";

export enum Use {
  /** All that is counted below, so that a record is worth as much as it has seen. */
  events,
  connections,
  /** Connections that moved more data, or lasted longer, than a refused login does. */
  worked,
  /** Connections that exchanged a little and ended, and the sums of the logarithms of their sizes and durations. */
  brief,
  sentLogs,
  sentLogSquares,
  replyLogs,
  replyLogSquares,
  durationLogs,
  failures,
  successes,
  /** Logins whose outcome was not visible. */
  unseen,
  newUsers,
  newPasswords,
  /** For a service, clients that it had not met; for a source, services. */
  newPartners,
}

export enum UseMark {
  /** When a login last succeeded, and when a connection last did work. */
  lastSuccess,
  lastWork,
  /** The failures since the last success, and when the first of them came. */
  failuresInARow,
  firstFailure,
}

enum Known {
  users,
  passwords,
  count,
}

/** Beyond any handshake with a few wrong passwords after it. */
const WORK = { bytes: 20_000, packets: 100, time: 150 * SECOND };
const SCOPES = [Scope.client, Scope.source, Scope.service];

export function didWork({ sentBytes, replyBytes, sentPackets, start, end }: EndedConversation): boolean {
  if (!(replyBytes > 0)) return false;
  return sentBytes + replyBytes > WORK.bytes || sentPackets > WORK.packets || end - start > WORK.time;
}

export function isBrief(conversation: EndedConversation): boolean {
  return conversation.opens && conversation.sentBytes > 0 && conversation.replyBytes > 0 && !didWork(conversation);
}

/** How clients have used TCP services, and how their logins went. Only a completed handshake gets a record here. */
export class UseHistory extends HistoryTable {
  /** The records of the observation last added, by `Scope`. */
  readonly slots = new Int32Array(4);
  private readonly key = new HistoryKey();
  private readonly addresses = new Int32Array(2 * ADDRESS_WORDS);

  constructor(capacity: number) {
    super({ tallies: namesOf(Use), marks: namesOf(UseMark), novelties: Known.count }, capacity);
  }

  addConversation(conversation: EndedConversation): void {
    const { addresses, protocol, destinationPort, start, end } = conversation;
    this.openAll(this.key.set(addresses, protocol, destinationPort), end);
    if (conversation.opens) this.addToAll(Use.connections);
    const client = this.slots[Scope.client];
    if (didWork(conversation)) {
      this.addToAll(Use.worked);
      this.setMark(client, UseMark.lastWork, end);
    } else if (isBrief(conversation)) {
      const [sent, reply] = [Math.log(conversation.sentBytes), Math.log(conversation.replyBytes)];
      this.addToAll(Use.brief);
      this.add(client, Use.sentLogs, sent);
      this.add(client, Use.sentLogSquares, sent * sent);
      this.add(client, Use.replyLogs, reply);
      this.add(client, Use.replyLogSquares, reply * reply);
      this.add(client, Use.durationLogs, Math.log(Math.max(1, end - start) / SECOND));
    }
  }

  addLogin({ ends, time, outcome, user, fingerprint: password }: Login): void {
    this.openAll(this.keyOfEnds(ends), time);
    this.addToAll(outcome === "failed" ? Use.failures : outcome === "succeeded" ? Use.successes : Use.unseen);
    for (const scope of SCOPES) {
      const slot = this.slots[scope];
      const inARow =
        outcome === "succeeded" ? 0 : this.mark(slot, UseMark.failuresInARow) + Number(outcome === "failed");
      this.setMark(slot, UseMark.failuresInARow, inARow);
      if (outcome === "succeeded") this.setMark(slot, UseMark.lastSuccess, time);
      else {
        if (outcome === "failed" && inARow === 1) this.setMark(slot, UseMark.firstFailure, time);
        if (user !== "") this.add(slot, Use.newUsers, this.novelty.add(slot, Known.users, fingerprint(user)));
        if (password !== NO_FINGERPRINT)
          this.add(slot, Use.newPasswords, this.novelty.add(slot, Known.passwords, password));
      }
    }
  }

  private keyOfEnds({ client, server, protocol, serverPort }: Ends): HistoryKey {
    readAddressText(client, this.addresses, SOURCE);
    readAddressText(server, this.addresses, DESTINATION);
    return this.key.set(this.addresses, protocol, serverPort);
  }

  private openAll(key: HistoryKey, time: number): void {
    for (let at = 0; at < SCOPES.length; at++) {
      const slot = this.open(key.of(SCOPES[at]), time);
      this.slots[SCOPES[at]] = slot;
      this.add(slot, Use.events);
    }
    if (this.tally(this.slots[Scope.client], Use.events, Span.day) !== 1) return;
    this.add(this.slots[Scope.source], Use.newPartners);
    this.add(this.slots[Scope.service], Use.newPartners);
  }

  private addToAll(tally: Use): void {
    for (let at = 0; at < SCOPES.length; at++) this.add(this.slots[SCOPES[at]], tally);
  }
}
