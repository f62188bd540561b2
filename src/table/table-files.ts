import { InputError } from "../core/errors.ts";
import { expandInputs } from "../core/expand-inputs.ts";
import { inputName, openInput, peekInput, rereadableSize } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import { listNames } from "./column-names.ts";
import type { TableFile } from "./table-file.ts";

/** What a folder of tables often holds besides them. */
const OTHER_FILES =
  /(\.(md|pdf|html?|docx?|xlsx?|png|jpe?g|md5|sha\d*|zip|weir|py|ipynb|names|pcap(ng)?)|[/\\](readme|licen[cs]e|_success)[^/\\]*)(\.gz)?$/i;
/** Spark and pandas can move a column out of the files, into folder names like `label=scan`. */
const PARTITION = /([^/\\=]+)=[^/\\]*[/\\][^/\\]+$/;
const ZIP_MAGIC = "PK\x03\x04";

async function filesAt(path: string, opened: { close(): void }[]): Promise<TableFile[]> {
  const size = await rereadableSize(path);
  const isZip = size !== undefined && (await peekInput(path)).toString("latin1", 0, ZIP_MAGIC.length) === ZIP_MAGIC;
  if (isZip) return (await import("./zip.ts")).zipMembers(path, opened);
  return [{ name: inputName(path), size, open: () => openInput(path) }];
}

/** The tables that files, folders and zip archives hold. Close what is added to `opened` once they have been read. */
export async function tableFiles(
  inputs: readonly string[],
  opened: { close(): void }[],
  { onNotice }: RunOptions,
): Promise<TableFile[]> {
  const isOther = (name: string): boolean => !inputs.includes(name) && OTHER_FILES.test(name);
  const paths = await expandInputs(inputs);
  // An archive beside other tables is most often the one that they were unpacked from.
  const wanted = paths.every(isOther) ? (path: string) => /\.zip$/i.test(path) : (path: string) => !isOther(path);
  const found: TableFile[][] = [];
  for (const path of paths.filter(wanted)) found.push(await filesAt(path, opened));
  const files = found.flat().filter(({ name }) => !isOther(name));
  if (files.length === 0) throw new InputError(`${inputs.join(", ")} holds no tables`);
  const others = [
    ...paths.filter((path) => !wanted(path)),
    ...found
      .flat()
      .map(({ name }) => name)
      .filter(isOther),
  ];
  if (others.length > 0) onNotice?.(`Passed over files that are not tables: ${listNames(others, 5)}.`);
  const partitions = new Set(paths.flatMap((path) => (inputs.includes(path) ? [] : (PARTITION.exec(path)?.[1] ?? []))));
  if (partitions.size > 0) onNotice?.(`Values in folder names are not read as columns: ${listNames([...partitions])}.`);
  return files;
}
