import type { RunOptions } from "../../core/run-options.ts";
import type { History } from "../../traffic/history/history.ts";
import { decodePage, encodePage, type HistoryPage, pageCount } from "../../traffic/history/pages.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { Database } from "./database.ts";

const SAVE_MS = 2000;
/** A save holds up capture, so a large history is written a part at a time. */
const PAGES_AT_ONCE = 12;

/** A wrong clock must not put all later traffic in the past, nor age what is stored. */
const isFuture = (time: number): boolean => time > Date.now() * 1000 + 60e6;

export interface KeeperOptions extends RunOptions {
  /** Each live input has a history of its own. Recordings share one, so that a day's files can be read one by one. */
  readonly liveInput?: string;
  readonly rereads: boolean;
}

/** Keeps a run's history in the store, and gives it that of the run before. */
export class HistoryKeeper {
  private readonly input: string;
  private readonly faults: RecurringFault;
  private readonly timer?: NodeJS.Timeout;
  /** The time of what was stored before this run. */
  private readonly earlier: number;
  private nextPage = 0;

  constructor(
    private readonly database: Database,
    private readonly history: History,
    private readonly options: KeeperOptions,
  ) {
    this.input = options.liveInput ?? "";
    this.faults = new RecurringFault("save the history", options.onNotice);
    const [time] = database.objects<number>("SELECT coalesce(max(time), 0) FROM history WHERE input = ?", this.input);
    this.earlier = isFuture(time) ? 0 : time;
    if (this.earlier > 0) history.continueFrom({ time, rereads: options.rereads, load: () => this.load() });
    if (options.liveInput !== undefined) this.timer = setInterval(() => this.save(PAGES_AT_ONCE), SAVE_MS).unref();
  }

  close(): void {
    clearInterval(this.timer);
    this.save(Number.POSITIVE_INFINITY);
  }

  private load(): void {
    const sql = "SELECT page FROM history WHERE input = ? AND name = ? ORDER BY number";
    for (const [name, table] of Object.entries(this.history.tables)) {
      try {
        for (const page of this.database.objects<HistoryPage>(sql, this.input, name)) decodePage(page, table);
      } catch (error) {
        this.options.onNotice?.(
          `Part of the stored history is damaged (${(error as Error).message}), and is left out.`,
        );
      }
    }
  }

  /** Goes round the changed pages, so that busy ones do not keep the others waiting. */
  private save(most: number): void {
    const { database, history, input } = this;
    if (history.time <= this.earlier || isFuture(history.time)) return;
    const changed = Object.entries(history.tables).flatMap(([name, table]) =>
      [...table.changedPages.keys()].filter((page) => table.changedPages[page]).map((page) => ({ name, table, page })),
    );
    const first = this.nextPage % (changed.length || 1);
    const due = [...changed.slice(first), ...changed.slice(0, first)].slice(0, most);
    this.nextPage = first + due.length;
    const time = Math.floor(history.time);
    const write = (): void => {
      for (const { name, table, page } of due) {
        const stored = JSON.stringify(encodePage(table, page));
        database.run("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?)", input, name, page, time, stored);
      }
      for (const [name, table] of Object.entries(history.tables)) {
        const sql = "DELETE FROM history WHERE input = ? AND name = ? AND number >= ?";
        database.run(sql, input, name, pageCount(table));
      }
    };
    if (due.length > 0 && this.faults.attempt(() => database.transaction(write))) {
      for (const { table, page } of due) table.changedPages[page] = 0;
    }
  }
}
