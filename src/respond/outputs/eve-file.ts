import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import type { Counters } from "../../core/counters.ts";
import { explainSystemError, InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { toEveLine } from "../eve.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { IncidentReport, ReportSink } from "../report.ts";
import { isOtherFile, setAside } from "../set-aside.ts";

function characterAt(file: number, position: number): string {
  const byte = Buffer.alloc(1);
  readSync(file, byte, 0, 1, position);
  return byte.toString("latin1");
}

interface EveFileOptions extends RunOptions {
  /** Detection must start, so a damaged file is set aside where it would be refused. */
  readonly live?: boolean;
}

function openLog(path: string, options: EveFileOptions): number {
  let file: number | undefined;
  try {
    file = openSync(path, "a+", 0o640);
    const { size } = fstatSync(file);
    if (size > 0 && characterAt(file, 0) !== "{") {
      if (!options.live || isOtherFile(path, "eve")) {
        throw new InputError(`${path} exists and is not an EVE log; name another file for --eve`);
      }
      const aside = setAside(path);
      options.onNotice?.(`${path} is damaged, and is kept whole as ${aside}. A new one starts.`);
      const fresh = openLog(path, {});
      closeSync(file);
      return fresh;
    }
    if (size > 0 && characterAt(file, size - 1) !== "\n") writeFileSync(file, "\n");
    return file;
  } catch (error) {
    if (file !== undefined) closeSync(file);
    throw explainSystemError(error, `write ${path}`);
  }
}

/** Appends whole lines to a log, which others may be following. */
export class EveFile implements ReportSink {
  private file: number;
  private readonly isNew: boolean;
  private readonly faults: RecurringFault;

  constructor(
    private readonly path: string,
    private readonly options: EveFileOptions = {},
  ) {
    this.isNew = !existsSync(path);
    this.file = openLog(path, options);
    this.faults = new RecurringFault(`write ${path}`, options.onNotice);
  }

  get counters(): Counters {
    return { eveLosses: this.faults.count };
  }

  write(report: IncidentReport): void {
    this.faults.attempt(() => {
      if (fstatSync(this.file).nlink === 0 && !existsSync(this.path)) this.replaceDeleted();
      const before = fstatSync(this.file);
      try {
        writeFileSync(this.file, `${toEveLine(report)}\n`);
      } catch (error) {
        // A full disk may have taken half of the line.
        if (before.isFile()) ftruncateSync(this.file, before.size);
        throw error;
      }
    });
  }

  /** For use after the log has been rotated. On failure the old file stays in use. */
  reopen(): void {
    const file = openLog(this.path, this.options);
    closeSync(this.file);
    this.file = file;
  }

  /** Removes the file if this run made it and wrote nothing, so that a failed run does not look like a quiet one. */
  discardIfEmpty(): void {
    if (this.isNew && fstatSync(this.file).size === 0) rmSync(this.path, { force: true });
  }

  close(): void {
    closeSync(this.file);
  }

  private replaceDeleted(): void {
    this.reopen();
    this.options.onNotice?.(`${this.path} was deleted, so a new one starts.`);
  }
}
