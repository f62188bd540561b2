import { Protocol } from "weir-ids";
import type { Host, Scene } from "./scene.ts";

const DNS_PORT = 53;
const RECORD_TYPES = { A: 1, TXT: 16 };
const FLAGS = { question: 0x0100, answer: 0x8180, noSuchName: 0x8183 };
const POINTER_TO_QUESTION = 0xc00c;
const INTERNET = 1;

const shorts = (...values: number[]): string =>
  values.map((value) => String.fromCharCode(value >> 8, value & 255)).join("");
const counted = (text: string): string => String.fromCharCode(text.length) + text;

export interface Lookup {
  readonly name: string;
  /** An address, or the text of a TXT record. With none, the name does not exist. */
  readonly answer?: Host | string;
}

/** A whole DNS question and its answer. */
export function lookUp(scene: Scene, time: number, client: Host, resolver: Host, { name, answer }: Lookup): void {
  const [id, type] = [scene.random.below(65_536), RECORD_TYPES[typeof answer === "string" ? "TXT" : "A"]];
  const question = `${name.split(".").map(counted).join("")}\0${shorts(type, INTERNET)}`;
  const data = typeof answer === "string" ? counted(answer) : String.fromCharCode(...(answer ?? []));
  const record = data && shorts(POINTER_TO_QUESTION, type, INTERNET, 0, 60, data.length) + data;
  const ends = [scene.client(client), { host: resolver, port: DNS_PORT }];
  const texts = [
    shorts(id, FLAGS.question, 1, 0, 0, 0) + question,
    shorts(id, record ? FLAGS.answer : FLAGS.noSuchName, 1, record ? 1 : 0, 0, 0) + question + record,
  ];
  for (const [side, text] of texts.entries()) {
    const [from, to] = [ends[side], ends[1 - side]];
    scene.send({ time: time + 0.02 * side, from, to, protocol: Protocol.udp, flags: 0, size: text.length, text });
  }
}
