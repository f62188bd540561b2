import { basename, resolve } from "node:path";
import type { RunOptions } from "../core/run-options.ts";
import type { PrepareOptions } from "../learn/prepare.ts";
import { skipIdentifiers } from "../table/left-out.ts";
import { readTable } from "../table/read-table.ts";
import type { Table } from "../table/table.ts";

/** A published data set, and how to know its files. */
export interface Source {
  readonly name: string;
  /** Its files in words, and where to get them. */
  readonly wanted: string;
  readonly address: string;
  readonly publishedRows: number;
  /** Patterns for a path without its `.gz`. The first that matches any file is used. */
  readonly files: readonly RegExp[];
  readonly testFiles?: readonly RegExp[];
  /** How its labels become classes. */
  readonly classes?: PrepareOptions;
  /** The column by which its rows are split in time, if they are. */
  readonly time?: string;
}

export const CICIDS2017: Source = {
  name: "CICIDS2017",
  wanted: "the *.pcap_ISCX.csv files of MachineLearningCSV.zip",
  address: "https://www.unb.ca/cic/datasets/ids-2017.html",
  publishedRows: 2_830_743,
  classes: { binary: true },
  files: [
    /\/MachineLearning[^/]*\/[^/]+\.pcap_ISCX\.csv$/i,
    /\.pcap_ISCX\.csv$/i,
    /\/cicids2017\/ml[^/]*\/[^/]+\.csv$/i,
  ],
};

export const KDD_CUP_99: Source = {
  name: "KDD Cup 99",
  wanted: "kddcup.data_10_percent and corrected",
  address: "https://kdd.ics.uci.edu/databases/kddcup99/kddcup99.html",
  publishedRows: 805_050,
  classes: { binary: true },
  files: [/\/kddcup\.data_10_percent(_corrected)?$/i],
  testFiles: [/\/corrected$/],
};

export const NSL_KDD: Source = {
  name: "NSL-KDD",
  wanted: "KDDTrain+.txt and KDDTest+.txt",
  address: "https://www.unb.ca/cic/datasets/nsl.html",
  publishedRows: 148_517,
  files: [/\/KDDTrain\+\.txt$/i],
  testFiles: [/\/KDDTest\+\.txt$/i],
  classes: { families: true },
};

export const UNSW_NB15: Source = {
  name: "UNSW-NB15",
  wanted: "UNSW_NB15_training-set.csv and UNSW_NB15_testing-set.csv",
  address: "https://research.unsw.edu.au/projects/unsw-nb15-dataset",
  publishedRows: 257_673,
  files: [/\/UNSW_NB15_training-set\.csv$/i],
  testFiles: [/\/UNSW_NB15_testing-set\.csv$/i],
};

export const BOT_IOT: Source = {
  name: "Bot-IoT",
  wanted: "UNSW_2018_IoT_Botnet_Final_10_best_Training.csv and its _Testing.csv",
  address: "https://research.unsw.edu.au/projects/bot-iot-dataset",
  publishedRows: 3_668_522,
  files: [/_Final_10_best_Training\.csv$/i],
  testFiles: [/_Final_10_best_Testing\.csv$/i],
};

export const NF_BOT_IOT: Source = {
  name: "NF-BoT-IoT-v2",
  wanted: "NF-BoT-IoT-v2.csv",
  address: "https://staff.itee.uq.edu.au/marius/NIDS_datasets/",
  publishedRows: 37_763_497,
  files: [/\/NF-BoT-IoT-v2\.csv$/i, /\/nf-bot-iot-v2\/[^/]+\.csv$/i],
  classes: { families: true },
};

export const WUSTL_IIOT: Source = {
  name: "WUSTL-IIoT-2021",
  wanted: "wustl_iiot_2021.csv",
  address: "https://www.cse.wustl.edu/~jain/iiot2/index.html",
  publishedRows: 1_194_464,
  files: [/\/wustl_iiot_2021\.csv$/i],
  time: "StartTime",
};

export const WUSTL_EHMS: Source = {
  name: "WUSTL-EHMS-2020",
  wanted: "wustl-ehms-2020_with_attacks_categories.csv",
  address: "https://www.cse.wustl.edu/~jain/ehms/index.html",
  publishedRows: 16_318,
  files: [/\/wustl-ehms-2020_with_attacks_categories\.csv$/i, /\/wustl-ehms-2020\.csv$/i],
  classes: { binary: true },
};

export const UCI_PHISHING: Source = {
  name: "UCI Phishing Websites",
  wanted: "Training Dataset.arff",
  address: "https://archive.ics.uci.edu/dataset/327/phishing+websites",
  publishedRows: 11_055,
  files: [/\/Training[ _]Dataset\.arff$/i],
};

/** Rows to split or, with `test`, rows to train on and rows to test on. */
export interface Rows {
  readonly table: Table;
  readonly test?: Table;
}

export interface SourceFiles {
  readonly main: readonly string[];
  /** Empty unless both parts of an official split are present. */
  readonly test: readonly string[];
}

function matching(paths: readonly string[], patterns: readonly RegExp[] = []): string[] {
  const plain = (path: string): string => resolve(path).replaceAll("\\", "/").replace(/\.gz$/i, "");
  const found = patterns.map((pattern) => paths.filter((path) => pattern.test(plain(path)))).find((all) => all.length);
  // A file may lie there both packed and unpacked, or in two folders, and must be read once.
  const nameOf = (path: string): string => basename(plain(path)).replace(/_corrected$/, "");
  return [...new Map(found?.map((path) => [nameOf(path), path])).values()];
}

/** Undefined when none of the source's files is among `paths`. */
export function findSource(source: Source, paths: readonly string[]): SourceFiles | undefined {
  const [main, test = []] = [matching(paths, source.files), matching(paths, source.testFiles)].filter(
    (part) => part.length > 0,
  );
  return main && { main, test };
}

export function readSourceFiles({ time }: Source, paths: readonly string[], options: RunOptions): Promise<Table> {
  return readTable(paths, { ...options, skip: skipIdentifiers([time]) });
}

export async function readSource(source: Source, { main, test }: SourceFiles, options: RunOptions): Promise<Rows> {
  const table = await readSourceFiles(source, main, options);
  if (test.length === 0) return { table };
  const other = await readSourceFiles(source, test, options);
  // Copies of UNSW-NB15 go round with their two names swapped. In every source the training part is the larger.
  return other.rows > table.rows ? { table: other, test: table } : { table, test: other };
}
