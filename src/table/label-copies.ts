import { flagAsDigit } from "./cells.ts";
import { asText } from "./columns.ts";
import { labelKey } from "./label-key.ts";
import { isLabelLike } from "./labels.ts";
import { MAX_CLASSES, MIN_TELLING_ROWS } from "./limits.ts";
import { hasNormalName } from "./normal-labels.ts";
import type { Column, TextColumn } from "./table.ts";

const LONGEST_NAME = 200;

/** A column of two values, of which the higher marks a row. */
interface Flag {
  readonly name: string;
  marks(row: number): boolean;
}

/** Whether each value of `first` always comes with the same value of `second`, which varies. */
function determines(first: Int32Array, second: Int32Array): boolean {
  const partners = new Map<number, number>();
  const consistent = first.every((code, row) => {
    if (!partners.has(code)) partners.set(code, second[row]);
    return partners.get(code) === second[row];
  });
  return consistent && new Set(partners.values()).size > 1 && partners.size * 2 <= first.length;
}

const follows = (codes: Int32Array, labels: Int32Array) => determines(codes, labels) || determines(labels, codes);

/** Whether a column with a name such as `type`, or a value such as `benign`, is a finer or coarser form of the label. */
export function restatesLabel(column: Column, label: Column): boolean {
  const hasNormal = column.type === "text" && column.levels.length <= MAX_CLASSES && column.levels.some(hasNormalName);
  return (isLabelLike(column.name) || hasNormal) && follows(asText(column).codes, asText(label).codes);
}

function asFlag(column: Column): Flag | undefined {
  const { name } = column;
  if (column.type === "text") {
    const digits = column.levels.map(flagAsDigit);
    const isFlag = digits.every((digit) => digit === "0" || digit === "1");
    return isFlag ? { name, marks: (row) => digits[column.codes[row]] === "1" } : undefined;
  }
  const { values } = column;
  const [one, other = one] = [values[0], values.find((value) => value !== values[0])];
  if (!values.every((value) => value === one || value === other)) return undefined;
  const high = one === other ? Number.NaN : Math.max(one, other);
  return { name, marks: (row) => values[row] === high };
}

/** Each row's marking flag, or -1. Undefined if two mark one row, which those of a one-hot group never do. */
function decode(flags: readonly Flag[], rows: number): Int32Array | undefined {
  const codes = new Int32Array(rows).fill(-1);
  for (const [code, { marks }] of flags.entries()) {
    for (let row = 0; row < rows; row++) {
      if (!marks(row)) continue;
      if (codes[row] >= 0) return undefined;
      codes[row] = code;
    }
  }
  return codes;
}

/** `attack_cat_DoS` has the prefixes `attack_` and `attack_cat_`, and like every name the empty one. */
function prefixesOf(name: string): string[] {
  if (name.length > LONGEST_NAME) return [];
  return ["", ...Array.from(name.matchAll(/[_=:. ]+(?=.)/g), (cut) => name.slice(0, cut.index + cut[0].length))];
}

/** Flags with no prefix are told from others by standing next to `anchor` and never marking a row twice. */
function neighbours(columns: readonly Column[], anchor: number, rows: number): Flag[] {
  const group = [asFlag(columns[anchor])].filter((flag) => flag !== undefined);
  for (const step of group.length > 0 ? [-1, 1] : []) {
    for (let at = anchor + step; columns[at] && group.length < MAX_CLASSES; at += step) {
      const flag = asFlag(columns[at]);
      if (!flag || !decode([...group, flag], rows)) break;
      group.push(flag);
    }
  }
  return group;
}

/** The class whose rows are exactly those that a flag marks. */
function markedClass({ marks }: Flag, { codes }: TextColumn): number | undefined {
  const marked = codes.find((_, row) => marks(row));
  return codes.every((code, row) => marks(row) === (code === marked)) ? marked : undefined;
}

/** Flags under any names, as encoders number them, with one for each of three or more classes or for all but one. */
function flagForEachClass(columns: readonly Column[], labels: TextColumn): string[] {
  const classCount = labels.levels.length;
  if (classCount < 3 || labels.codes.length < MIN_TELLING_ROWS) return [];
  const exact = columns
    .flatMap((column) => asFlag(column) ?? [])
    .map((flag) => ({ name: flag.name, marked: markedClass(flag, labels) }))
    .filter(({ marked }) => marked !== undefined);
  return new Set(exact.map(({ marked }) => marked)).size >= classCount - 1 ? exact.map(({ name }) => name) : [];
}

/**
 * The columns that spell the label out as one flag for each value, as `type_DoS` and `type_Normal` do. A group counts
 * if its prefix or one of its endings could belong to a label, and if it also follows the label exactly.
 */
export function oneHotCopies(columns: readonly Column[], labels: TextColumn): Set<string> {
  const rows = labels.codes.length;
  const classKeys = new Set(labels.levels.map(labelKey).filter((key) => /\p{L}{2}/u.test(key)));
  const namesClass = (ending: string): boolean => classKeys.has(labelKey(ending)) || hasNormalName(ending);
  const prefixes = new Set<string>();
  const groups: Flag[][] = [];
  for (const [at, { name }] of columns.entries()) {
    for (const prefix of prefixesOf(name)) {
      const isClass = namesClass(name.slice(prefix.length));
      if (prefix !== "" && (isClass || isLabelLike(prefix))) prefixes.add(prefix);
      if (!isClass) continue;
      const group = prefix === "" ? neighbours(columns, at, rows) : [asFlag(columns[at]) ?? []].flat();
      // A lone flag for one attack of several is a feature that the attack is named for, as KDD's `land` is.
      if (prefix !== "" || group.length > 1 || labels.levels.length === 2 || hasNormalName(name)) groups.push(group);
    }
  }
  for (const prefix of prefixes) {
    groups.push(columns.flatMap((column) => (column.name.startsWith(prefix) && asFlag(column)) || []));
  }
  const isCopy = (group: readonly Flag[]): boolean => {
    const codes = group.length > 0 && decode(group, rows);
    return !!codes && follows(codes, labels.codes);
  };
  const named = groups.filter(isCopy).flatMap((group) => group.map(({ name }) => name));
  return new Set([...named, ...flagForEachClass(columns, labels)]);
}
