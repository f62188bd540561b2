import { statSync } from "node:fs";
import { explainSystemError } from "../core/errors.ts";
import { openStore, type Store } from "../respond/store/store.ts";

/** A wait for another process's write holds up every request. */
const BUSY_TIMEOUT_MS = 1000;

/** The store at a path, which may appear, vanish or be replaced while the console runs. The console never makes it. */
export class StoreLink {
  private opened?: { readonly inode: number; readonly store: Promise<Store> };

  constructor(readonly path: string) {}

  async current(): Promise<Store | undefined> {
    const inode = this.inode();
    if (inode !== this.opened?.inode) {
      this.close();
      if (inode !== undefined) this.opened = { inode, store: this.open() };
    }
    return this.opened?.store;
  }

  async close(): Promise<void> {
    const { opened } = this;
    this.opened = undefined;
    (await opened?.store.catch(() => {}))?.close();
  }

  private async open(): Promise<Store> {
    try {
      const store = await openStore(this.path);
      store.database.setBusyTimeout(BUSY_TIMEOUT_MS);
      return store;
    } catch (error) {
      this.opened = undefined;
      throw error;
    }
  }

  private inode(): number | undefined {
    try {
      return statSync(this.path, { throwIfNoEntry: false })?.ino;
    } catch (error) {
      throw explainSystemError(error, `read the store ${this.path} (run the console in its owner's group)`);
    }
  }
}
