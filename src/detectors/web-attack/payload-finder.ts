import { defangText } from "../../core/defang.ts";
import { fingerprint, type HttpRequest } from "../../input/messages/message.ts";
import type { Payload } from "../../input/messages/request-digest.ts";
import { maskText } from "../../traffic/messages/secrets.ts";
import { RowModel, type RowModelOptions } from "../row-model.ts";
import { rowAbout } from "../web-finding.ts";
import { breaksOut } from "./breakout.ts";
import { type Reading, readValue, WEB_ATTACK_PROFILE } from "./features.ts";
import { Place, type Value, ValueReader } from "./values.ts";

const EXCERPT = { before: 20, length: 100 };
const LONGEST_NAME = 40;
/** Of one request's values, the weightiest are scored. */
const MOST_SCORED = 16;

function placeOf({ place, name }: Value): string {
  const shown = defangText(maskText(name).slice(0, LONGEST_NAME));
  if (place === Place.secret) return "a cookie, password or token";
  if (place === Place.path) return "the path";
  if (place === Place.referrer) return "the referrer's address";
  if (place === Place.header) return name === "" ? "a header" : `the header ${shown}`;
  if (place === Place.query) return name === "" ? "the query" : `the parameter ${shown}`;
  return name === "" ? "the body" : `the field ${shown}`;
}

function excerptOf(value: Value, reading: Reading): string {
  if (value.place === Place.secret) return "";
  const text = maskText(value.text);
  const shown = text === value.text ? reading : readValue({ ...value, text });
  const start = Math.max(0, (shown?.at ?? 0) - EXCERPT.before);
  const end = start + EXCERPT.length;
  return `${start > 0 ? "..." : ""}${defangText(text.slice(start, end))}${end < text.length ? "..." : ""}`;
}

function withoutZeros(features: Reading["features"]): Reading["features"] {
  const kept: Reading["features"] = {};
  for (const name in features) if (features[name] !== 0) kept[name] = features[name];
  return kept;
}

/** Finds the value of a request that is likeliest to be an attack. It keeps nothing of clients, so a sensor can run it. */
export class PayloadFinder {
  private readonly model: RowModel;
  private readonly suspects: { value: Value; reading: Reading }[] = [];
  private readonly reader = new ValueReader((value) => {
    const reading = readValue(value);
    return reading !== undefined && this.suspects.push({ value, reading }) > 0;
  });

  constructor(options: RowModelOptions) {
    this.model = new RowModel(WEB_ATTACK_PROFILE, options);
  }

  get judged(): number {
    return this.model.judged;
  }

  /** Nothing unless a value reaches the threshold. */
  find(request: HttpRequest): Payload | undefined {
    this.reader.read(request);
    if (this.suspects.length === 0) return undefined;
    const suspects = this.suspects
      .splice(0)
      .sort((a, b) => b.reading.features.weight - a.reading.features.weight)
      .slice(0, MOST_SCORED);
    const about = { profile: WEB_ATTACK_PROFILE, ...rowAbout(request) };
    const scores = this.model.score(suspects.map(({ reading }) => ({ ...about, features: reading.features })));
    const found = suspects
      .map((suspect, at) => ({ ...suspect, score: scores[at] }))
      .filter(({ score }) => score >= this.model.threshold)
      .sort((a, b) => b.score - a.score);
    if (found.length === 0) return undefined;
    // A referrer only repeats an earlier request.
    const own = found.filter(({ value }) => value.place !== Place.referrer);
    const injected = own.find(({ value, reading }) => breaksOut(value.text, reading));
    const { value, reading, score } = injected ?? own[0] ?? found[0];
    return {
      score,
      model: this.model.name,
      features: withoutZeros(reading.features),
      pattern: injected ? 1 + fingerprint(reading.gist) : 0,
      place: placeOf(value),
      excerpt: excerptOf(value, reading),
    };
  }
}
