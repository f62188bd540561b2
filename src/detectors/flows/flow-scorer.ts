import { InputError } from "../../core/errors.ts";
import { featureRow } from "../../incidents/finding.ts";
import type { FeatureRow } from "../../incidents/incident.ts";
import { bindColumns } from "../../model/encoding.ts";
import type { Model } from "../../model/model.ts";
import { decideClasses } from "../../model/predict.ts";
import type { Features } from "../../model/predictor.ts";
import { categoryKey } from "../../table/cells.ts";
import { listNames } from "../../table/column-names.ts";
import { distinctNames } from "../../table/write/row-encoder.ts";
import { featureColumns, keyColumns } from "../../traffic/meter/columns.ts";
import { FlowFeatures } from "../../traffic/meter/features.ts";
import { FLOW_PROFILES, type FlowProfile, findFlowProfile } from "../../traffic/meter/profiles.ts";
import { FLOW_FIELDS, type FlowRecords } from "../../traffic/meter/record.ts";

const MOST_REASONS = 3;
const LISTED_COLUMNS = 100;
/** A full batch is a power of two long, and its columns would compete for one place in the processor's cache. */
const COLUMN_PADDING = 16;
const TIME_COLUMN = /duration|iat|^active|^idle|time$/i;

export interface FlaggedFlow {
  /** Where its record starts. */
  readonly at: number;
  readonly kind: string;
  /** The probability that it is any attack. */
  readonly score: number;
}

/** For each of the model's columns, its place in `FlowFeatures.values`. */
function bindFeatures(model: Model, profile: FlowProfile | undefined): number[] {
  const name = profile?.name ?? "weir";
  const supplied = [...keyColumns(name), ...featureColumns(name)];
  const places = bindColumns(model.columns, distinctNames(supplied));
  const absent = model.columns.filter((_, at) => places[at] < 0).map((column) => column.name);
  if (absent.length > 0) {
    throw new InputError(
      `traffic cannot supply ${absent.length} of the model's ${places.length} columns: ${listNames(absent, LISTED_COLUMNS)}; ` +
        "score tables with weir predict, or train on the rows of weir flows",
    );
  }
  return places.map((place) => supplied[place].feature);
}

/** Runs a model trained on a flow profile over flow records. Throws for a model that traffic cannot feed. */
export class FlowScorer {
  readonly profile: FlowProfile;
  private readonly features: FlowFeatures;
  private readonly places: Int32Array;
  private readonly categoryCodes: (Map<string, number> | undefined)[];
  private readonly normal: number;
  /** The columns that `encode` last gave, end to end. */
  private encoded = new Float32Array();

  constructor(private readonly model: Model) {
    const profile = findFlowProfile(model.profile, model.timeouts);
    this.places = Int32Array.from(bindFeatures(model, profile));
    if (!profile) {
      const choices = FLOW_PROFILES.join(", ");
      throw new InputError(
        `the model does not say which flow meter made its rows; train it with --profile (${choices})`,
      );
    }
    if (model.normalClass === undefined) {
      throw new InputError("the model has no class for ordinary traffic; train it with one, named by --normal");
    }
    this.profile = profile;
    this.features = new FlowFeatures(profile);
    this.normal = model.classes.indexOf(model.normalClass);
    this.categoryCodes = model.columns.map(
      ({ categories }) => categories && new Map(categories.map((category, code) => [categoryKey(category), code])),
    );
  }

  get name(): string {
    return `${this.model.provenance.learner} on ${this.model.profile} flows`;
  }

  rowOf(record: Float64Array): FeatureRow {
    this.features.compute(record, 0);
    const values = this.model.columns.map(({ name }, at) => [name, this.features.values[this.places[at]]]);
    return featureRow(this.profile.name, Object.fromEntries(values));
  }

  /** Throws unless `flow`, which has all that records of `format` can give, has every column of the model. */
  requireValues(flow: Float64Array, format: string): void {
    const { features, places, profile } = this;
    features.compute(flow, 0);
    const absent = this.model.columns
      .filter((_, at) => Number.isNaN(features.values[places[at]]))
      .map(({ name }) => name);
    if (absent.length === 0 && profile.name === "weir") return;
    const lack =
      absent.length > 0
        ? `${absent.length} of the model's ${places.length} columns: ${listNames(absent, LISTED_COLUMNS)}`
        : `the ${profile.name} profile`;
    throw new InputError(`${format} records cannot supply ${lack}; train on the rows that weir flows gives for them`);
  }

  /** The flows, among the first `count`, that `weir predict` would call an attack. */
  flag({ fields }: FlowRecords, count: number): FlaggedFlow[] {
    const { classes, predictor } = this.model;
    const probabilities = predictor.predict(this.encode(fields, count));
    const flagged: FlaggedFlow[] = [];
    decideClasses(this.model, probabilities).forEach((predicted, row) => {
      if (predicted === this.normal) return;
      const score = 1 - probabilities[row * classes.length + this.normal];
      flagged.push({ at: row * FLOW_FIELDS, kind: classes[predicted], score });
    });
    return flagged;
  }

  /** The values that did most to make one flow's record look like `kind`. */
  explain(record: Float64Array, kind: string): string[] {
    const { predictor, classes, columns } = this.model;
    const features = this.encode(record, 1);
    const weights = predictor.contributions?.(features, 0, classes.indexOf(kind)) ?? predictor.importances ?? [];
    return columns
      .map(({ name }, at) => ({ name, weight: weights[at], value: this.features.values[this.places[at]] }))
      .filter(({ weight, value }) => weight > 0 && Number.isFinite(value))
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MOST_REASONS)
      .map(({ name, value }) => {
        const shown = Number.isInteger(value) ? value : Number(value.toPrecision(4));
        return `${name} is ${shown}${TIME_COLUMN.test(name) ? " µs" : ""}`;
      });
  }

  /** As in training, an infinite rate is a missing value. The result is valid until the next call. */
  private encode(fields: Float64Array, rows: number): Features {
    const { places, features, categoryCodes } = this;
    const stride = rows + COLUMN_PADDING;
    if (this.encoded.length < stride * places.length) this.encoded = new Float32Array(stride * places.length);
    const { encoded } = this;
    const { values } = features;
    for (let row = 0; row < rows; row++) {
      features.compute(fields, row * FLOW_FIELDS);
      for (let column = 0, at = row; column < places.length; column++, at += stride) {
        const value = values[places[column]];
        const codes = categoryCodes[column];
        if (codes) encoded[at] = codes.get(`${value}`) ?? Number.NaN;
        else encoded[at] = Number.isFinite(value) ? value : Number.NaN;
      }
    }
    return {
      rows,
      columns: Array.from(places, (_, column) => encoded.subarray(column * stride, column * stride + rows)),
      categoryCounts: this.model.columns.map(({ categories }) => categories?.length ?? 0),
    };
  }
}
