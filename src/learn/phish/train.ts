import { InputError } from "../../core/errors.ts";
import { fileNames } from "../../model/describe-model.ts";
import type { Model } from "../../model/model.ts";
import type { Subject } from "../../phish/features/extractor.ts";
import { currentLexicon } from "../../phish/lexicon/current.ts";
import { NotUrl } from "../../phish/url/clean-url.ts";
import { describeNotUrls, subjectsOf, tableSubjects, type UrlRow } from "../../phish/url-table.ts";
import { listNames } from "../../table/column-names.ts";
import { findLabelColumn, findNormalLabel, readLabels } from "../../table/labels.ts";
import type { Table } from "../../table/table.ts";
import type { LabelOptions } from "../prepare.ts";
import type { Example } from "./examples.ts";
import { fitExamples, type PhishFitOptions } from "./fit.ts";

type Label = Pick<Example, "phishing" | "madeUp" | "firstSeen">;

export interface LabelledUrl extends UrlRow, Label {}

/** A row with a page is also learned without it, so that the model can judge a URL alone. */
function examplesOf({ facts, page }: Subject, label: Label): Example[] {
  if (facts instanceof NotUrl) return [];
  const example = { facts, phishing: label.phishing, madeUp: label.madeUp, firstSeen: label.firstSeen };
  return page ? [example, { ...example, page }] : [example];
}

/** Text that holds no link is passed over, and one that holds several stands for its first. */
export function fitUrls(urls: readonly LabelledUrl[], options: PhishFitOptions = {}): Promise<Model> {
  return fitExamples(
    urls.flatMap((url) => examplesOf(subjectsOf(url, currentLexicon())[0], url)),
    options,
  );
}

/** Every label but the normal one counts as phishing. */
export async function trainPhishModel(table: Table, options: PhishFitOptions & LabelOptions = {}): Promise<Model> {
  const { source } = table;
  const labels = readLabels(table, findLabelColumn(table, options.label));
  const normal = findNormalLabel(labels.levels, options.normal);
  if (normal === undefined) {
    throw new InputError(
      `${source}: name the label of legitimate URLs with --normal, one of ${listNames(labels.levels)}`,
    );
  }
  const subjects = (await tableSubjects(table, { lexicon: currentLexicon(), readsPages: true }, options)).map(
    ([first]) => first,
  );
  const pages = subjects.filter(({ page }) => page).length;
  options.onNotice?.(
    `Training a phishing model on the URLs${pages > 0 ? ` and ${pages} pages` : ""} alone, with "${normal}" as legitimate ` +
      "(--normal names another label; --drop the URL column to learn from the other columns).",
  );
  const notUrls = describeNotUrls(subjects, source);
  if (notUrls) options.onNotice?.(`${notUrls}; they are left out.`);
  const examples = subjects.flatMap((subject, row) =>
    examplesOf(subject, { phishing: labels.levels[labels.codes[row]] !== normal }),
  );
  const model = await fitExamples(examples, { ...options, sources: fileNames(table) });
  return { ...model, labelling: { column: labels.name, grouping: "binary", normal } };
}
