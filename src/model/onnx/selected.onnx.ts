import type { SelectedPredictor } from "../selected.predictor.ts";
import { addPredictor, type OnnxExporter } from "./exporters.ts";

const exportSelected: OnnxExporter<SelectedPredictor> = ({ selected, inner }, graph, input) =>
  addPredictor(inner, graph, graph.node("Gather", [input, graph.integers(selected)], { axis: 1 }));

export default exportSelected;
