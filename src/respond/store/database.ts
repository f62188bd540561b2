import { closeSync, existsSync, mkdirSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type Libsql from "libsql";
import { BoundedMap } from "../../core/bounded-map.ts";
import { explainSystemError, InputError, isInputError } from "../../core/errors.ts";
import { MIGRATIONS } from "./migrations.ts";

/** "weir" in ASCII. */
const APPLICATION_ID = 0x77656972;

const IN_MEMORY = "in memory";
const BUSY_TIMEOUT_MS = 5000;
/** Each shape of search has SQL of its own, and a console runs for months. */
const MOST_STATEMENTS = 200;
export const SIDE_FILES = ["-wal", "-shm"];

export type Value = string | number | null;

export interface OpenStoreOptions {
  /** Make the file and its folder if they are missing. */
  create?: boolean;
}

/** A SQLite file in write-ahead mode: readers never wait, and a killed writer leaves no lock and loses no commit. */
export class Database {
  private readonly statements = new BoundedMap<string, Libsql.Statement>(MOST_STATEMENTS);
  private connection: Libsql.Database;
  private inode?: number;
  private busyTimeoutMs = BUSY_TIMEOUT_MS;

  constructor(
    readonly path: string,
    private readonly connect: (other?: string) => Libsql.Database,
  ) {
    this.connection = connect();
    this.inode = this.inodeNow();
  }

  run(sql: string, ...values: Value[]): number {
    return this.use(sql, (statement) => statement.run(values).changes);
  }

  /** Each row of a query that gives one JSON value. */
  objects<Row>(sql: string, ...values: Value[]): Row[] {
    // As bytes, since the library ends the process on text that is not UTF-8.
    return this.use(`WITH result(cell) AS (${sql}) SELECT CAST(cell AS BLOB) FROM result`, (statement) =>
      (statement.raw().all(values) as Buffer[][]).map(([cell]) => JSON.parse(`${cell}`)),
    );
  }

  transaction<Result>(work: () => Result): Result {
    try {
      this.connection.exec("BEGIN IMMEDIATE");
      const result = work();
      this.connection.exec("COMMIT");
      return result;
    } catch (error) {
      // On a full disk SQLite has rolled back already.
      if (this.connection.inTransaction) this.connection.exec("ROLLBACK");
      throw explainStoreError(error, this.path);
    }
  }

  /** How long to wait for another process's write. */
  setBusyTimeout(milliseconds: number): void {
    this.busyTimeoutMs = milliseconds;
    this.connection.exec(`PRAGMA busy_timeout = ${milliseconds}`);
  }

  /** Gives what `work` gives, without waiting for any other process. */
  withoutWaiting<Result>(work: () => Result): Result {
    const { busyTimeoutMs } = this;
    this.setBusyTimeout(0);
    try {
      return work();
    } finally {
      this.setBusyTimeout(busyTimeoutMs);
    }
  }

  /**
   * SQLite goes on writing to a file that has lost its name. This writes a deleted store out again, or moves to the one
   * that has taken its place, and says which had happened.
   */
  followPath(): "deleted" | "replaced" | undefined {
    const inode = this.inodeNow();
    if (inode === this.inode) return undefined;
    if (inode === undefined) this.writeOut();
    const fresh = this.connect();
    this.abandon();
    this.connection = fresh;
    this.inode = this.inodeNow();
    this.setBusyTimeout(this.busyTimeoutMs);
    this.migrate();
    return inode === undefined ? "deleted" : "replaced";
  }

  /** Reads every page. */
  checkPages(): void {
    const [verdict] = this.objects<string>("SELECT json_quote(quick_check) FROM pragma_quick_check LIMIT 1");
    if (verdict !== "ok") throw explainStoreError(new Error("database disk image is malformed"), this.path);
  }

  migrate(): void {
    const pending = (): string[] => MIGRATIONS.slice(this.version());
    if (pending().length > 0) {
      this.connection.exec("PRAGMA journal_mode = WAL");
      // Asked again under the lock, since another process may have got there first.
      this.transaction(() => {
        for (const step of pending()) this.connection.exec(step);
        this.connection.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
      });
    }
    this.connection.exec("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8388608");
  }

  close(): void {
    try {
      // Leaves everything in the main file, so that a copy of it alone is whole.
      this.connection.exec("PRAGMA wal_checkpoint(PASSIVE)");
    } catch {
      // The log keeps the data until there is room and the right to move it.
    }
    this.abandon();
  }

  /** Closes without writing. */
  abandon(): void {
    this.statements.clear();
    this.connection.close();
  }

  private inodeNow(): number | undefined {
    return this.path === IN_MEMORY ? undefined : statSync(this.path, { throwIfNoEntry: false })?.ino;
  }

  private writeOut(): void {
    const { path } = this;
    const draft = `${resolve(path)}.${process.pid}.part`;
    try {
      prepareFile(draft, true);
      this.run("VACUUM INTO ?", draft);
      const copy = this.connect(draft);
      copy.exec("PRAGMA journal_mode = WAL");
      copy.close();
      for (const suffix of SIDE_FILES) rmSync(path + suffix, { force: true });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  private version(): number {
    const [[owner, version, tables]] = this.objects<number[]>(
      `SELECT json_array(application_id, user_version, (SELECT count(*) FROM sqlite_schema))
       FROM pragma_application_id, pragma_user_version`,
    );
    if (owner !== APPLICATION_ID && (tables > 0 || version !== 0)) {
      throw new InputError(`${this.path} is another program's database; name a new file for the store`);
    }
    if (version > MIGRATIONS.length) {
      throw new InputError(`${this.path} was written by a later Weir (store version ${version}); upgrade Weir`);
    }
    return version;
  }

  private use<Result>(sql: string, work: (statement: Libsql.Statement) => Result): Result {
    try {
      return work(this.statements.use(sql, () => this.connection.prepare(sql)));
    } catch (error) {
      this.statements.delete(sql);
      throw explainStoreError(error, this.path);
    }
  }
}

/** The file is no sound SQLite database, or its records are not as Weir wrote them. */
export class DamagedStoreError extends InputError {}

const DAMAGE = /not a database|malformed|corrupt|no such (table|column)|unsupported file format|JSON/;

function remedyFor(message: string): string {
  if (/readonly|unable to open/i.test(message)) return "; you need write access to it and its folder";
  if (/locked/.test(message)) return "; end the other program's transaction";
  return DAMAGE.test(message) ? "; move it away or name another file" : "";
}

function explainStoreError(error: unknown, path: string): unknown {
  if (isInputError(error)) return error;
  const { message } = error as Error;
  const Fault = DAMAGE.test(message) ? DamagedStoreError : InputError;
  return new Fault(`cannot use the store ${path}: ${message}${remedyFor(message)}`, { cause: error });
}

function prepareFile(path: string, create: boolean): void {
  try {
    if (create && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      // SQLite gives its side files the same mode, so a console in the owner's group can share them.
      closeSync(openSync(path, "a", 0o660));
    }
  } catch (error) {
    throw explainSystemError(error, `create the store ${path}`);
  }
  if (!existsSync(path)) throw new InputError(`there is no store at ${path} that you can read; name one with --store`);
}

export async function openDatabase(path: string, { create = false }: OpenStoreOptions): Promise<Database> {
  prepareFile(path, create);
  const { default: Connection } = await import("libsql");
  let database: Database | undefined;
  try {
    // An absolute path, since the library would take a name like "http://…" for a server.
    database = new Database(path, (other = path) => new Connection(resolve(other)));
    database.setBusyTimeout(BUSY_TIMEOUT_MS);
    database.migrate();
    return database;
  } catch (error) {
    database?.abandon();
    throw explainStoreError(error, path);
  }
}

export async function openMemoryDatabase(): Promise<Database> {
  const { default: Connection } = await import("libsql");
  const database = new Database(IN_MEMORY, () => new Connection(":memory:"));
  database.migrate();
  return database;
}
