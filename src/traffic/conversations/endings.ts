import { SECOND } from "../../core/time.ts";
import { Protocol } from "../../input/packets/packet.ts";
import type { Analysis } from "../analyzers/analysis.ts";
import { KEY_PROTOCOL, KEY_WORDS } from "../flow-index.ts";
import { SlotQueues } from "../slot-queues.ts";
import type { ConversationTable } from "./conversation-table.ts";
import { EndedConversation } from "./ended-conversation.ts";
import { State, Time, Word } from "./layout.ts";

enum Queue {
  closing = 0,
  opening = 1,
  lasting = 2,
}
/** By queue: the wait for last packets, for an answer, and between the reports of a conversation that lasts. */
const WAITS = [SECOND / 2, 4 * SECOND, 30 * SECOND];

/** Decides when each conversation is over, and reports it once, or in stretches if it lasts. */
export class Endings {
  private readonly queues: SlotQueues;
  private readonly ended = new EndedConversation();

  constructor(
    private readonly table: ConversationTable,
    private readonly onEnded?: (conversation: EndedConversation) => void,
    private readonly analysis?: Analysis,
  ) {
    this.queues = new SlotQueues(table.capacity, WAITS.length);
  }

  /** Call when the conversation is active. The last ACK of a reported connection is nothing new. */
  watch(slot: number, time: number): void {
    const state = this.table.words[slot * Word.count + Word.state];
    if (state & State.queued || (state & State.reported && state & State.ended)) return;
    this.enqueue(slot, state & State.reported ? Queue.lasting : Queue.opening, time);
  }

  /** Call at its first FIN, reset or refusal. */
  close(slot: number, time: number): void {
    this.enqueue(slot, Queue.closing, time);
  }

  /** Call before its slot is used for another. */
  drop(slot: number): void {
    if (this.table.words[slot * Word.count + Word.state] & State.queued) this.report(slot, true);
    this.analysis?.end(slot);
  }

  advanceTo(now: number): void {
    const { queues, table } = this;
    for (let queue = 0; queue < WAITS.length; queue++) {
      for (let slot = queues.oldest(queue); slot >= 0; slot = queues.oldest(queue)) {
        // Time may have stepped back.
        if (1000 * Math.abs((now / 1000 - table.words[slot * Word.count + Word.queuedAt]) | 0) < WAITS[queue]) break;
        this.review(slot, queue, now);
      }
    }
  }

  finish(): void {
    const { queues } = this;
    for (let queue = 0; queue < WAITS.length; queue++) {
      for (let slot = queues.oldest(queue); slot >= 0; slot = queues.oldest(queue)) this.report(slot, true);
    }
  }

  private review(slot: number, queue: Queue, now: number): void {
    const { words, times, index } = this.table;
    const state = words[slot * Word.count + Word.state];
    const quiet = Math.abs(now - times[slot * Time.count + Time.last]) >= WAITS[queue] / 2;
    const isTcp = index.keys[slot * KEY_WORDS + KEY_PROTOCOL] === Protocol.tcp;
    if (queue === Queue.closing && !quiet) this.enqueue(slot, Queue.closing, now);
    else if (queue === Queue.opening && state & State.answered && (isTcp ? state & State.established : !quiet)) {
      this.enqueue(slot, Queue.lasting, now);
    } else this.report(slot, queue === Queue.closing);
  }

  private enqueue(slot: number, queue: Queue, time: number): void {
    const { words } = this.table;
    if (words[slot * Word.count + Word.state] & State.queued) this.queues.remove(slot);
    words[slot * Word.count + Word.state] |= State.queued;
    words[slot * Word.count + Word.queuedAt] = time / 1000;
    this.queues.push(queue, slot);
  }

  private report(slot: number, isOver: boolean): void {
    const { ended, table, analysis } = this;
    const { words } = table;
    const record = slot * Word.count;
    const state = words[record + Word.state];
    this.queues.remove(slot);
    table.describe(slot, ended);
    ended.opens = !(state & State.reported) && (ended.protocol !== Protocol.tcp || (state & State.sawSyn) !== 0);
    ended.service = analysis?.serviceOf(slot) ?? "";
    words[record + Word.state] = (state & ~State.queued) | State.reported;
    table.clearAmounts(slot);
    if (isOver) analysis?.close(slot);
    this.onEnded?.(ended);
  }
}
