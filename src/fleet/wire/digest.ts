import * as v from "valibot";
import { Finite, Name, Score, Sentence, Whole } from "../../incidents/fields.ts";

const Hash = v.pipe(v.number(), v.integer());
/** It reaches terminals and logs as the sensor wrote it. */
const Shown = v.pipe(v.string(), v.maxLength(800), v.regex(/^[ -~]*$/));

/** What a sensor sends of a web request's text. */
export const Digest = v.object({
  visit: v.object({
    ...v.entriesFromList(["path", "pattern", "visitor", "site", "referrer"], Hash),
    ...v.entriesFromList(["depth", "length", "traits"], Whole),
    missed: Shown,
  }),
  payload: v.optional(
    v.object({
      score: Score,
      model: Sentence,
      features: v.pipe(v.record(Name, Finite), v.maxEntries(200)),
      pattern: Hash,
      place: Shown,
      excerpt: Shown,
    }),
  ),
});
