import type { MessagePort } from "node:worker_threads";
import { Remembered } from "../../input/messages/remembered.ts";

const SLOTS = 16;
const SLOT_NUMBERS = 1 << 15;
/** No entry has more numbers than this. */
const LARGEST_ENTRY = 1 << 10;
/** From this length on, a call copies faster than a loop. */
const LONG_ARRAY = 32;
/** Text goes by message, beside the numbers. This many characters fill a batch. */
const MOST_CHARACTERS = 1 << 20;
const NUMBERS_AT = 8;
/** How many recurring texts both ends know by number. */
const NUMBERED_TEXTS = 1 << 13;
/** These stand in place of such a number. */
enum Text {
  empty = -1,
  unnumbered = -2,
  /** The number that it takes follows, and then the text. */
  numbered = -3,
}
const NONE: readonly string[] = [];

enum Control {
  /** How many batches wait to be read. */
  unread,
  stop,
}
/** In place of that count, once nobody reads any more. */
const ABANDONED = -(2 ** 31);

/** The shared memory through which one thread hands batches to another. */
export const createRing = (): SharedArrayBuffer => new SharedArrayBuffer(NUMBERS_AT + 8 * SLOTS * SLOT_NUMBERS);

/** What is posted for each batch: where its numbers end in the ring, and all that is no number. */
export interface Batch {
  readonly end: number;
  readonly values: readonly unknown[];
}

/**
 * One end of the ring. The writing end stores what it is given, and the reading end gives back what was stored. So one
 * function describes a record for both.
 */
export interface Channel {
  /** For 32-bit integers. */
  integer(value: number): number;
  number(value: number): number;
  text(value: string): string;
  /** For a text that is likely to come again. Cloning is slow, so both ends keep it for a while, under a number. */
  recurring(value: string): string;
  texts(values: readonly string[]): readonly string[];
  /** Anything that can be cloned. */
  value<Value>(value: Value): Value;
  /** Works in place. */
  words(array: Int32Array): void;
  numbers(array: Float64Array): void;
}

abstract class RingEnd {
  protected readonly control: Int32Array;
  protected readonly cells: Float64Array;
  /** The same memory. */
  protected readonly halves: Int32Array;
  protected at = 0;
  private slot = 0;

  constructor(ring: SharedArrayBuffer) {
    this.control = new Int32Array(ring, 0, NUMBERS_AT / 4);
    this.cells = new Float64Array(ring, NUMBERS_AT);
    this.halves = new Int32Array(ring, NUMBERS_AT);
  }

  /** Gives where they start. */
  protected takeHalves(count: number): number {
    const first = 2 * this.at;
    this.at += (count + 1) >> 1;
    return first;
  }

  protected nextSlot(): void {
    this.slot = (this.slot + 1) % SLOTS;
    this.at = this.slot * SLOT_NUMBERS;
  }
}

/** It blocks its thread while the ring is full, which bounds the memory between the two. */
export class RingWriter extends RingEnd implements Channel {
  private values: unknown[] = [];
  private characters = 0;
  private readonly numbered = new Remembered<number>(NUMBERED_TEXTS);
  private full = SLOT_NUMBERS - LARGEST_ENTRY;

  constructor(
    ring: SharedArrayBuffer,
    private readonly port: MessagePort,
  ) {
    super(ring);
  }

  get isStopped(): boolean {
    return Atomics.load(this.control, Control.stop) !== 0;
  }

  begin(entry: number): this {
    if (this.at >= this.full || this.characters >= MOST_CHARACTERS) this.flush();
    this.integer(entry);
    return this;
  }

  flush(): void {
    const { control } = this;
    Atomics.add(control, Control.unread, 1);
    this.port.postMessage({ end: this.at, values: this.values } satisfies Batch);
    this.values = [];
    this.characters = 0;
    this.nextSlot();
    this.full = this.at + SLOT_NUMBERS - LARGEST_ENTRY;
    while (Atomics.load(control, Control.unread) === SLOTS) Atomics.wait(control, Control.unread, SLOTS);
  }

  integer(value: number): number {
    this.cells[this.at++] = value;
    return value;
  }

  number(value: number): number {
    this.cells[this.at++] = value;
    return value;
  }

  text(value: string): string {
    this.characters += value.length;
    return this.integer(value.length) > 0 ? this.value(value) : value;
  }

  recurring(value: string): string {
    const { numbered } = this;
    const known = value === "" ? Text.empty : numbered.get(value);
    if (known !== undefined) this.integer(known);
    else {
      const number = numbered.size % NUMBERED_TEXTS;
      if (numbered.set(value, number)) {
        this.integer(Text.numbered);
        this.integer(number);
      } else this.integer(Text.unnumbered);
      this.text(value);
    }
    return value;
  }

  texts(values: readonly string[]): readonly string[] {
    for (const { length } of values) this.characters += length;
    return this.integer(values.length) > 0 ? this.value(values) : values;
  }

  value<Value>(value: Value): Value {
    this.values.push(value);
    return value;
  }

  words(array: Int32Array): void {
    const { halves } = this;
    const at = this.takeHalves(array.length);
    if (array.length >= LONG_ARRAY) halves.set(array, at);
    else for (let place = 0; place < array.length; place++) halves[at + place] = array[place];
  }

  numbers(array: Float64Array): void {
    const { cells, at } = this;
    for (let place = 0; place < array.length; place++) cells[at + place] = array[place];
    this.at += array.length;
  }
}

export class RingReader extends RingEnd implements Channel {
  private values: readonly unknown[] = [];
  private taken = 0;
  private readonly numbered: string[] = [];

  /** Calls `onEntry` with each entry's kind. It must read the rest of that entry. */
  read({ end, values }: Batch, onEntry: (entry: number) => void): void {
    this.values = values;
    this.taken = 0;
    while (this.at < end) onEntry(this.integer());
    this.nextSlot();
    Atomics.sub(this.control, Control.unread, 1);
    Atomics.notify(this.control, Control.unread);
  }

  /** Asks the writer to end, with what it has. */
  stop(): void {
    Atomics.store(this.control, Control.stop, 1);
  }

  abandon(): void {
    this.stop();
    Atomics.store(this.control, Control.unread, ABANDONED);
    Atomics.notify(this.control, Control.unread);
  }

  integer(): number {
    return this.cells[this.at++] | 0;
  }

  number(): number {
    return this.cells[this.at++];
  }

  text(): string {
    return this.integer() > 0 ? this.value() : "";
  }

  recurring(): string {
    const known = this.integer();
    if (known >= 0) return this.numbered[known];
    if (known !== Text.numbered) return known === Text.empty ? "" : this.text();
    const number = this.integer();
    this.numbered[number] = this.text();
    return this.numbered[number];
  }

  texts(): readonly string[] {
    return this.integer() > 0 ? this.value() : NONE;
  }

  value<Value>(): Value {
    return this.values[this.taken++] as Value;
  }

  words(array: Int32Array): void {
    const { halves } = this;
    const at = this.takeHalves(array.length);
    for (let place = 0; place < array.length; place++) array[place] = halves[at + place];
  }

  numbers(array: Float64Array): void {
    const { cells, at } = this;
    for (let place = 0; place < array.length; place++) array[place] = cells[at + place];
    this.at += array.length;
  }
}
