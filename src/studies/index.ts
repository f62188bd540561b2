export { runStudy, STUDY_NAMES, type StudyOptions } from "./run-study.ts";
export type { StudyClaim, StudyData, StudyExperiment, StudyResult, StudySize } from "./study.ts";
