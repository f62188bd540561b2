import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { explainSystemError } from "../../core/errors.ts";
import { writeWholeFile } from "../../core/output-file.ts";
import type { Report } from "./report.ts";

/** One self-contained page, with no scripts. The plotting library loads only now. */
export async function renderReport(report: Report): Promise<string> {
  return (await import("./html.ts")).page(report);
}

export async function writeReport(report: Report, path: string): Promise<void> {
  await writeWholeFile(path, await renderReport(report));
}

/** Writes each table as CSV and LaTeX and each plot as SVG, in a folder that it makes if need be. Returns their paths. */
export async function exportReport(report: Report, folder: string): Promise<string[]> {
  const files = (await import("./export-files.ts")).reportFiles(report);
  await mkdir(folder, { recursive: true }).catch((error) =>
    Promise.reject(explainSystemError(error, `write ${folder}`)),
  );
  for (const [name, content] of files) await writeWholeFile(join(folder, name), content);
  return [...files.keys()].map((name) => join(folder, name));
}
