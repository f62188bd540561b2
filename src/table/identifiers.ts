import { columnKey } from "./column-names.ts";

export type IdentifierKind = "addresses" | "row ids" | "file names" | "times" | "parts of dates";

/** Matched against `columnKey`, so they are in lower case with no punctuation. */
const PATTERNS: [IdentifierKind, RegExp][] = [
  [
    "addresses",
    /^(ip(v[46])?|eth)?(src|dst|dest|s|d|client|server|remote|local|target|attacker|victim)(ip(v[46])?|mac|addr|address)(addr|address|num|int)?$/,
  ],
  [
    "addresses",
    /^(ip(v[46])?|mac|eth)(addr|address|src|dst|num|int)?(host)?$|^(id)?(orig|resp)h$|^(addr|address|host|hostname|src|dst)$/,
  ],
  ["row ids", /^(row|flow|record|event|session|sample|conn|community|pkseq|src)?(id|uid|uuid|index|idx)$/],
  ["row ids", /^(row|rownum|rownumber|no|pktnum|framenumber|unnamed:\d+|indexlevel\d+|(sr?|serial)(no|number))$/],
  ["file names", /^(src|pcap|capture)?file(name|path)?$|^(pcap|dataset)$/],
  [
    "times",
    /^@?(flow|window|frame|event)?(start|end|first|last|s|l)?(time|timestamp|ts|date|datetime)(epoch|utc|ms|us)?$/,
  ],
  ["times", /^(flow|window)(start|end)(ms|milliseconds)?$|(first|last)seen(ms)?$/],
  ["times", /^(created|updated|captured|logged|received|recorded|observed|started|ended)(at|on|time)$/],
  ["parts of dates", /^(year|month|day|weekday|dayofweek|hour)$/],
];

/** Whether a column's name says that it identifies a row, which tells a model where or when, and never what. */
export function identifierKind(name: string): IdentifierKind | undefined {
  const key = columnKey(name);
  return PATTERNS.find(([, pattern]) => pattern.test(key))?.[0];
}
