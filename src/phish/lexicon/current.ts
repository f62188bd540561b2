import { Lexicon } from "./lexicon.ts";
import { CURRENT_LISTS } from "./lists/index.ts";

let lexicon: Lexicon | undefined;

/** For training, and for reading URLs where there is no model. */
export function currentLexicon(): Lexicon {
  lexicon ??= new Lexicon(CURRENT_LISTS);
  return lexicon;
}
