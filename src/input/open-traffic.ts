import { fstatSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Counters } from "../core/counters.ts";
import { InputError } from "../core/errors.ts";
import { inputName, STANDARD_INPUT } from "../core/input.ts";
import type { InputOptions, ReadOptions } from "./read-options.ts";
import { type InputSummary, TrafficFeed, type TrafficSpan } from "./traffic-feed.ts";
import type { TrafficSink } from "./traffic-sink.ts";

/** Where traffic comes from. */
export interface TrafficInput {
  readonly name: string;
  /** The full paths of its files and folders, if all of it can be read again. */
  readonly files?: readonly string[];
  /** It may carry traffic as it happens. Nothing else can lead to a block. */
  readonly live: boolean;
  /** Only its traffic's times can tell whether it is live. */
  readonly mayBeRecording?: boolean;
  /** Each run reads again what the run before it read. */
  readonly rereads?: boolean;
  /** Feeds `sink` until the input ends or the signal aborts, which is the normal end of a live one. */
  feed(sink: TrafficSink, options: ReadOptions): Promise<unknown>;
  readonly counters: Counters;
}

export interface OpenedTraffic extends TrafficInput {
  feed(sink: TrafficSink, options: ReadOptions): Promise<InputSummary>;
  readonly span?: TrafficSpan;
}

function isPipe(path: string): boolean {
  try {
    const stats = path === STANDARD_INPUT ? fstatSync(0) : statSync(path);
    return stats.isFIFO() || stats.isSocket();
  } catch {
    // The reader explains what is wrong with the path.
    return false;
  }
}

function watchedNames({ interface: link, follow = [], listen = [] }: InputOptions): string[] {
  const places = listen.map(({ host, port }) => `UDP ${host === "127.0.0.1" ? port : `${host}:${port}`}`);
  return [...(link === undefined ? [] : [link]), ...follow, ...places];
}

function checkChoice(paths: readonly string[], options: InputOptions): void {
  const { interface: link, filter, listen = [] } = options;
  const watching = watchedNames(options).length > 0;
  if (link !== undefined && listen.length > 0)
    throw new InputError("watch either an interface or flow records, not both");
  if (link !== undefined && paths.length > 0) throw new InputError("name either captures or an interface, not both");
  if (watching && paths.length > 0)
    throw new InputError(`${paths[0]} cannot be read beside live flow records; use two runs`);
  if (!watching && paths.length === 0) {
    throw new InputError("name a capture or a log, - for standard input, or use -i, --follow or --listen");
  }
  if (filter && link === undefined) {
    throw new InputError("--filter works only with -i; for a file, pipe in tcpdump -r FILE -w - FILTER");
  }
}

/** The one way to open traffic: files, folders, `-`, an interface, followed logs and UDP ports. Nothing is read until `feed`. */
export function openTraffic(paths: readonly string[], choice: InputOptions = {}): OpenedTraffic {
  checkChoice(paths, choice);
  const watched = watchedNames(choice);
  const names = watched.length > 0 ? watched : paths;
  const piped = !choice.recorded && paths.length === 1 && isPipe(paths[0]);
  const live = piped || watched.length > 0;
  const files = choice.interface === undefined ? [...paths, ...(choice.follow ?? [])] : [];
  let feed: TrafficFeed | undefined;
  return {
    name: names.length === 1 ? inputName(names[0]) : `${names[0]} and ${names.length - 1} more`,
    files:
      files.length > 0 && !files.some((path) => path === STANDARD_INPUT || isPipe(path))
        ? files.map((path) => resolve(path))
        : undefined,
    live,
    mayBeRecording: piped,
    rereads: Boolean(choice.follow?.length),
    async feed(sink, options) {
      feed = new TrafficFeed(sink, {
        ...choice,
        ...options,
        ...(live && { abortEndsInput: true, onProgress: undefined }),
      });
      await (piped ? feed.readPipe(paths[0]) : live ? feed.watch() : feed.readFiles(paths));
      return feed.summary;
    },
    get span() {
      return feed?.span;
    },
    get counters() {
      return feed?.counters ?? {};
    },
  };
}
