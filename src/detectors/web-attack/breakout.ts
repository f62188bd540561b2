import type { Reading } from "./features.ts";

/** Signatures that whole code, as people write and store it, has no use for. */
const SUBVERTING = new Set([
  "sql_breakout",
  "script_breakout",
  "script_lookup",
  "script_symbols",
  "command_embedded",
  "file_cut",
  "code_lookup",
  "code_template",
  "query_filter",
  "probe_marker",
  "probe_quotes",
  "entity_external",
]);
/** Starts that parse only once they are spliced into a query, a command or a file's name. */
const OPENINGS = [
  /^\s*(?:[;|&]|\$\(|`[^`]+`$)/,
  /^[\w.@-]{0,40}['"][\s)]*[;|&`]/,
  /^-?\d[\d.]*[\s)]*(?:[;|&`\n]|\$\(|(?:\/\*.{0,60}?\*\/)?(?:and|or|xor|union|rlike|waitfor|order by)(?![a-z]))/,
  /^[\w-]+\.[\w.-]+\s?(?:[;|&`]|\$\()/,
  /^(?:php|phar|expect|file):\/\//,
];
/** A dialog that is there to prove that a script ran, and has nothing to say. */
const PROOF = /(?:alert|prompt|confirm)[(`]\s?(?:\d|\/|document\.|['"]xss)/;
/** A sentence, a command or a line of a log, which may quote an attack. */
const WORDS_FIRST = /^(?:[\w.:[\]/-]+ +){2}/;

/** Whether a value is made to escape from its place. Pastes, searches and API calls hold code too, but whole. */
export function breaksOut(written: string, { signatures, features }: Reading): boolean {
  const text = written.toLowerCase();
  if (OPENINGS.some((opening) => opening.test(text))) return true;
  if (WORDS_FIRST.test(text)) return false;
  const climbsToSystem = features.file_system > 0 && features.file_parent + features.file_climb > 0;
  return climbsToSystem || PROOF.test(text) || signatures.some(({ name }) => SUBVERTING.has(name));
}
