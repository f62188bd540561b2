import { packageFile } from "../core/package-file.ts";
import type { Model } from "../model/model.ts";
import { loadModel } from "../model/model-file.ts";
import { Extractor, type Subject } from "./features/extractor.ts";
import { type Entry, textOf } from "./input/entry.ts";
import type { ListOptions } from "./input/list-reader.ts";
import type { Page } from "./page/parse-page.ts";
import { weighPage } from "./page/weigh-page.ts";
import { BUNDLED_MODEL } from "./profile.ts";
import { doubtAbout, reasonsFor } from "./reasons.ts";
import { findMismatch } from "./shown-text.ts";
import { NotUrl } from "./url/clean-url.ts";
import { findLinks, type Link } from "./url/find-links.ts";
import { factsOf, type UrlFacts } from "./url/url-facts.ts";
import { type PhishVerdict, THRESHOLD } from "./verdict.ts";

interface LinkSubject extends Subject {
  readonly facts: UrlFacts;
  readonly link: Link;
  /** The place of its entry in the batch. */
  readonly at: number;
}

type Writable<Value> = { -readonly [Key in keyof Value]: Value[Key] };

const SCORE_STEPS = 1e6;
/** Few enough that a batch's objects die young. */
const BATCH_URLS = 512;
/** No list of URLs shows a model what a link's text said, so this score is a rule's. */
const DECEPTIVE_TEXT_SCORE = 0.75;

/** Rounded up, so that no flagged URL shows the threshold itself. */
const rounded = (score: number): number => Math.ceil(score * SCORE_STEPS) / SCORE_STEPS;

/** A doubtful link is worse than any that is simply not flagged. */
function severity({ verdict, score, review }: PhishVerdict): number {
  return (score ?? 0) + (verdict === "phishing" ? 2 : review ? 1 : 0);
}

function withPlace(verdict: PhishVerdict, entry: Entry): PhishVerdict {
  return typeof entry === "string" ? verdict : { ...verdict, message: entry.message, shown: entry.shown };
}

/** A loaded phishing model. It opens no connection and looks nothing up. */
export class PhishJudge {
  private readonly extractor: Extractor;

  constructor(
    private readonly model: Model,
    private readonly path?: string,
  ) {
    this.extractor = new Extractor(model, path);
  }

  static async open(model: Model | string = packageFile(BUNDLED_MODEL)): Promise<PhishJudge> {
    return typeof model === "string" ? new PhishJudge(await loadModel(model), model) : new PhishJudge(model);
  }

  /** One verdict for each URL, in order. A text with several links gets that of its worst. */
  judge(urls: readonly Entry[]): PhishVerdict[] {
    const verdicts: PhishVerdict[] = [];
    for (let start = 0; start < urls.length; start += BATCH_URLS) {
      verdicts.push(...this.judgeBatch(urls.slice(start, start + BATCH_URLS)));
    }
    return verdicts;
  }

  /** The verdicts of a text, CSV or JSON list, or of mail, in order, a batch at a time. Threads share a long list. */
  async *judgeList(path: string, options: ListOptions = {}): AsyncGenerator<PhishVerdict[]> {
    yield* (await import("./judge-list.ts")).verdictBatches(this, this.path, path, options);
  }

  /** Adds what the URL's saved page shows. The score changes only under a model that was trained with pages. */
  async judgePage(url: string, html: string): Promise<PhishVerdict> {
    const { parsePage } = await import("./page/parse-page.ts");
    return this.judgeBatch([url], parsePage(html))[0];
  }

  private judgeBatch(entries: readonly Entry[], page?: Page): PhishVerdict[] {
    const { lexicon } = this.extractor;
    const verdicts = new Array<PhishVerdict>(entries.length);
    const subjects: LinkSubject[] = [];
    for (let at = 0; at < entries.length; at++) {
      const url = textOf(entries[at]);
      const links = findLinks(url, lexicon);
      if (links instanceof NotUrl) verdicts[at] = { url, verdict: "invalid", score: null, reasons: [links.why] };
      else {
        for (const link of links) {
          const facts = factsOf(link.url, lexicon);
          subjects.push({ at, link, facts, page: page && weighPage(page, facts) });
        }
      }
      // One line can hold thousands of links.
      if (subjects.length >= BATCH_URLS || at === entries.length - 1)
        this.keepWorst(subjects.splice(0), entries, verdicts);
    }
    return verdicts.map((verdict, at) => withPlace(verdict, entries[at]));
  }

  private keepWorst(subjects: readonly LinkSubject[], entries: readonly Entry[], verdicts: PhishVerdict[]): void {
    if (subjects.length === 0) return;
    const probabilities = this.model.predictor.predict(this.extractor.extract(subjects));
    subjects.forEach((subject, row) => {
      const { at } = subject;
      const verdict = this.verdictOf(entries[at], subject, probabilities[2 * row + 1]);
      if (!verdicts[at] || severity(verdict) > severity(verdicts[at])) verdicts[at] = verdict;
    });
  }

  private verdictOf(entry: Entry, { link, facts, page }: LinkSubject, modelScore: number): PhishVerdict {
    const { wording, popularity, readsPages } = this.extractor;
    const url = textOf(entry);
    const mismatch =
      typeof entry === "string" || link.embedded ? undefined : findMismatch(entry, facts, popularity.of(facts.url) > 0);
    const score = mismatch?.deceptive ? Math.max(modelScore, DECEPTIVE_TEXT_SCORE) : modelScore;
    const phishing = score > THRESHOLD;
    const misleading = mismatch && `the link's text shows ${mismatch.shownHost}, but it leads to ${facts.url.host}`;
    const doubt = phishing ? undefined : (misleading ?? doubtAbout(facts, score, popularity));
    const reasons = reasonsFor(facts, { phishing, doubt, misleading }, wording);
    if (page && readsPages) reasons.push("the saved page counts in the score");
    const verdict: Writable<PhishVerdict> = {
      url,
      verdict: phishing ? "phishing" : "legitimate",
      score: rounded(score),
      reasons,
    };
    if (doubt) verdict.review = true;
    if (link.text !== url.trim()) verdict.link = link.text;
    if (page) verdict.warnings = page.warnings;
    return verdict;
  }
}
