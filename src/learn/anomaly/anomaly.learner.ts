import { defineLearner } from "../learner.ts";
import { ANOMALY_PARAMETERS, fitAnomaly } from "./fit-anomaly.ts";

export default defineLearner({
  name: "anomaly",
  summary: "learns from normal rows alone, and flags whatever is unlike them",
  anomalies: "only",
  parameters: ANOMALY_PARAMETERS,
  fit: fitAnomaly,
});
