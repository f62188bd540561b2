import { writeWholeFile } from "../../core/output-file.ts";
import type { Report } from "./report.ts";

/** One self-contained page, with no scripts. The plotting library loads only now. */
export async function renderReport(report: Report): Promise<string> {
  return (await import("./html.ts")).page(report);
}

export async function writeReport(report: Report, path: string): Promise<void> {
  await writeWholeFile(path, await renderReport(report));
}
