import type { DataSet } from "./data-sets.ts";
import { labelKey } from "./label-key.ts";

export const NORMAL = "normal";

/** These are matched against `labelKey`, which has no case, spaces, dashes or underscores. */
const USUAL =
  /^(b'|\d+[.:]?)?(normal|benign|legit(imate)?)(traffic|final|flows?|data|activity|behaviou?r|operations?|train|test)?(\d*|\(\d+\))(\.')?$|^(good(ware)?|clean|safe|harmless)$|^no[nt]?(an)?(attacks?|malicious|anomal(y|ous)|intrusion|threat|phishing|d?dos)$|^attackfree$|^flow=(from|to)?normal/;
/** As a label these mean "no attack" too, but a feature may well have such a value. */
const PLAIN_WORDS = /^(none|natural|regular|ok|noevents?|negative|inlier|genuine)$/;
/** Traffic that nobody examined, and attacks that sent nothing harmful. Their publishers do not count them as attacks. */
const DOUBTFUL = /^(flow=(from|to)?)?background|.attempted$/;
const ANY_ATTACK_KEYS = ["1", "attack", "anomaly", "abnormal", "malicious"];

export function hasNormalName(label: string): boolean {
  return USUAL.test(labelKey(label));
}

export function isUsualNormal(label: string): boolean {
  return hasNormalName(label) || PLAIN_WORDS.test(labelKey(label));
}

/** Whether a label counts as normal for want of a reason to call it an attack, or because its data set says so. */
export function isPresumedNormal(label: string, dataSet?: DataSet): boolean {
  const key = labelKey(label);
  return DOUBTFUL.test(key) || (dataSet?.normal?.test(key) ?? false);
}

/** Of 0 and 1, false and true, or no and yes: the first. */
export function findNegativeLabel(labels: readonly string[]): string | undefined {
  const keys = labels.map(labelKey);
  return keys.every((key) => key === "0" || key === "1") ? labels[keys.indexOf("0")] : undefined;
}

/** Whether a label says that a row is an attack without saying which. */
export function isAnyAttackLabel(label: string): boolean {
  return ANY_ATTACK_KEYS.includes(labelKey(label));
}
