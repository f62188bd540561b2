import { BoundedMap } from "../../../core/bounded-map.ts";
import { mix32, SECRET_SEED } from "../../../core/random.ts";
import { SECOND } from "../../../core/time.ts";
import { type Ends, NO_ANSWER } from "../../../input/messages/message.ts";
import type { MessageSink } from "../analyzer.ts";
import type { DnsMessage } from "./dns-message.ts";

const MOST_OPEN = 1 << 16;
const ANSWER_WAIT = 10 * SECOND;
const MOST_ANSWERS = 100;
const ANY_TYPE = 255;
const NO_ANSWERS: string[] = [];

/** How a question's answer will be known. */
export enum Asked {
  /** By its id, from the server that was asked. */
  directly,
  /** By its id, from any host, as in LLMNR. */
  ofGroup,
  /** By its name alone, as in mDNS. */
  byName,
}

interface Lookup {
  readonly type: "dns";
  readonly time: number;
  readonly ends: Ends;
  readonly query: string;
  readonly queryType: number;
  result: number;
  answers: string[];
  unasked?: boolean;
}

interface Question {
  readonly lookup: Lookup;
  readonly asked: Asked;
}

/** The secret only scatters the keys: which of them are equal does not depend on it. */
const scatter = (key: number): number => mix32(key ^ SECRET_SEED);

function keyOfId({ client, clientPort }: Ends, id: number): number {
  let hash = 0;
  for (let at = 0; at < client.length; at++) hash = Math.imul(hash ^ client.charCodeAt(at), 0x9e3779b1);
  return scatter(hash ^ (clientPort << 16) ^ id);
}

const keyOfName = (hash: number, type: number): number => scatter(Math.imul(hash, 257) + type);

function lookupOf(message: DnsMessage, ends: Ends, time: number): Lookup {
  const query = message.nameText();
  return { type: "dns", time, ends, query, queryType: message.type, result: NO_ANSWER, answers: NO_ANSWERS };
}

/**
 * Joins questions with their answers. An answer repeats its question, so a flood that pushes a real question out
 * does not cost its look-up. Each method returns false if the message ends too soon.
 */
export class Lookups {
  private readonly open: BoundedMap<number, Question>;
  /** The keys that one response has answered. */
  private readonly answered: number[] = [];

  constructor(private readonly sink: MessageSink) {
    this.open = new BoundedMap(MOST_OPEN, () => sink.counters.evictedQuestions++);
  }

  addQuestions(message: DnsMessage, ends: Ends, time: number, asked: Asked): boolean {
    for (let index = 0; index < message.questions; index++) {
      if (!message.nextQuestion()) return false;
      const key =
        asked === Asked.byName ? keyOfName(message.labelHash(), message.type) : keyOfId(ends, message.id + index);
      const earlier = this.open.get(key);
      if (earlier && isSame(earlier, message, ends) && earlier.lookup.ends.server === ends.server) continue;
      if (earlier) this.sink.emit(earlier.lookup);
      this.open.set(key, { lookup: lookupOf(message, ends, time), asked });
    }
    return true;
  }

  /** For a response that repeats its question, or refuses without doing so. */
  addAnswer(message: DnsMessage, ends: Ends, time: number): boolean {
    const key = keyOfId(ends, message.id);
    const question = this.open.get(key);
    const isNamed = message.questions > 0;
    if (isNamed && !message.nextQuestion()) return false;
    const isAwaited =
      question !== undefined &&
      (!isNamed || isSame(question, message, ends)) &&
      (question.asked === Asked.ofGroup || question.lookup.ends.server === ends.server);
    if (isAwaited) this.open.delete(key);
    else if (!isNamed) return true;
    const lookup = isAwaited ? question.lookup : lookupOf(message, ends, time);
    const answers: string[] = [];
    const count = Math.min(message.answers, MOST_ANSWERS);
    let isWhole = true;
    for (let index = 1; index < message.questions; index++) isWhole &&= message.nextQuestion();
    while (isWhole && answers.length < count && message.nextRecord()) answers.push(message.dataText());
    lookup.result = message.result;
    lookup.answers = answers;
    if (!isAwaited) lookup.unasked = true;
    this.sink.emit(lookup);
    return isWhole && answers.length === count;
  }

  /** For mDNS's responses, which hold only records. One that nobody asked for is an announcement, and no look-up. */
  addRecords(message: DnsMessage): boolean {
    const count = this.open.size === 0 ? 0 : Math.min(message.answers, MOST_ANSWERS);
    const { answered } = this;
    let index = 0;
    for (; index < count && message.nextRecord(); index++) {
      const hash = message.labelHash();
      const exact = keyOfName(hash, message.type);
      const key = this.open.has(exact) ? exact : keyOfName(hash, ANY_TYPE);
      const question = this.open.get(key);
      if (question?.asked !== Asked.byName) continue;
      const { lookup } = question;
      if (!message.readRecordName() || !message.nameIs(lookup.query)) continue;
      if (lookup.result === NO_ANSWER) {
        lookup.result = message.result;
        lookup.answers = [];
        answered.push(key);
      }
      lookup.answers.push(message.dataText());
    }
    for (let key = answered.pop(); key !== undefined; key = answered.pop()) this.emit(key);
    return index === count;
  }

  advanceTo(now: number): void {
    if (this.open.size === 0) return;
    for (const [key, { lookup }] of this.open) {
      // Time may have stepped back.
      if (Math.abs(now - lookup.time) < ANSWER_WAIT) break;
      this.emit(key);
    }
  }

  private emit(key: number): void {
    const question = this.open.get(key);
    this.open.delete(key);
    if (question) this.sink.emit(question.lookup);
  }
}

function isSame({ lookup }: Question, message: DnsMessage, ends: Ends): boolean {
  return lookup.queryType === message.type && lookup.ends.client === ends.client && message.nameIs(lookup.query);
}
