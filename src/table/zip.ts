import { crc32 } from "node:zlib";
import { type Entry, openPromise, type ZipFile } from "yauzl";
import { InputError } from "../core/errors.ts";
import { Input } from "../core/input.ts";
import type { TableFile } from "./table-file.ts";

const MAX_MEMBERS = 10_000;
const BEST_DEFLATE_RATIO = 1032;
/** Spreadsheets of Excel and of LibreOffice are zip archives too. */
const SPREADSHEET = /^(xl\/workbook\.(xml|bin)|content\.xml)$/;
const FOLDER_OR_HIDDEN = /\/$|(^|\/)(\.[^/.]|__MACOSX\/)/;

function unreadable(name: string, error: unknown): InputError {
  return new InputError(
    `cannot read ${name} as a zip archive (${(error as Error).message}); copy it again, or unpack it first`,
  );
}

async function* unpack(zip: ZipFile, entry: Entry, name: string): AsyncGenerator<Buffer> {
  let checksum = 0;
  try {
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error("its checksum is wrong");
  } catch (error) {
    throw unreadable(name, error);
  }
}

async function listEntries(zip: ZipFile): Promise<Entry[]> {
  if (zip.entryCount > MAX_MEMBERS) throw new Error(`it has over ${MAX_MEMBERS} members`);
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  // Members that share their bytes would let a small file unpack without end.
  if (entries.reduce((bytes, entry) => bytes + entry.compressedSize, 0) > zip.fileSize) {
    throw new Error("its members overlap");
  }
  return entries;
}

/** The files in a zip archive, in its order. They can be read until what was added to `opened` is closed. */
export async function zipMembers(path: string, opened: { close(): void }[]): Promise<TableFile[]> {
  const refuse = (error: unknown) => Promise.reject(unreadable(path, error));
  const zip = await openPromise(path, { autoClose: false }).catch(refuse);
  opened.push(zip);
  const entries = await listEntries(zip).catch(refuse);
  if (entries.some(({ fileName }) => SPREADSHEET.test(fileName))) {
    throw new InputError(`${path} is a spreadsheet; save it as CSV, choosing "CSV UTF-8"`);
  }
  return entries
    .filter(({ fileName }) => !FOLDER_OR_HIDDEN.test(fileName))
    .map((entry) => {
      const name = `${path}/${entry.fileName}`;
      // Room is set aside by the size, so a claim is believed only as far as it could be true.
      const size = Math.min(entry.uncompressedSize, entry.compressedSize * BEST_DEFLATE_RATIO);
      return { name, size, open: () => new Input(name, undefined, { stream: unpack(zip, entry, name) }) };
    });
}
