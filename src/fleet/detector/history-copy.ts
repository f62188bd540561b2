import * as v from "valibot";
import type { History } from "../../traffic/history/history.ts";
import { decodePage, encodePage, HistoryPage, pageCount } from "../../traffic/history/pages.ts";

export const StoredHistory = v.record(v.string(), v.array(HistoryPage));
type Pages = v.InferOutput<typeof StoredHistory>;

/** A history as checkpoints hold it. Only the pages that have changed since the last one are encoded again. */
export class HistoryCopy {
  private readonly pages: Pages = {};

  constructor(private readonly history: History) {}

  store(): Pages {
    for (const [name, table] of Object.entries(this.history.tables)) {
      const kept = this.pages[name] ?? [];
      this.pages[name] = Array.from({ length: pageCount(table) }, (_, page) =>
        table.changedPages[page] || !kept[page] ? encodePage(table, page) : kept[page],
      );
      table.changedPages.fill(0);
    }
    return this.pages;
  }

  restore(stored: Pages): void {
    for (const [name, table] of Object.entries(this.history.tables)) {
      for (const page of stored[name] ?? []) decodePage(page, table);
    }
  }
}
