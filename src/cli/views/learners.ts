import type { Learner } from "../../learn/learner.ts";
import { describeRange } from "../../learn/settings.ts";
import { formatColumns } from "./columns.ts";

export function formatLearners(learners: readonly Learner[]): string {
  const sections = learners.map(({ name, summary, parameters }) => {
    const rows = Object.entries(parameters).map(([setting, parameter]) => [
      `    ${setting}=${parameter.default}`,
      `${parameter.help} (${describeRange(parameter)})`,
    ]);
    return `  ${name}: ${summary}\n${formatColumns(rows)}`;
  });
  return ["Learners, with their settings for --set and the defaults:", ...sections].join("\n\n");
}
