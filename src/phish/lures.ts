import { MAILBOX_WORDS, MONEY_WORDS, PRESSURE_WORDS, SIGN_IN_WORDS } from "./lists/words.ts";
import { WordFinder } from "./word-finder.ts";

export const LURES = new WordFinder([...SIGN_IN_WORDS, ...PRESSURE_WORDS, ...MONEY_WORDS, ...MAILBOX_WORDS]);
