import { execFileSync } from "node:child_process";

const SCRIPT = `
import json, sys
import numpy as np, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
columns = json.load(sys.stdin)
def tensor(entry):
    text = entry.type == "tensor(string)"
    values = [value if text else float(value) for value in columns[entry.name]]
    return np.array(values, dtype=object if text else np.float32).reshape(-1, 1)
prediction, probabilities = session.run(None, {entry.name: tensor(entry) for entry in session.get_inputs()})
json.dump({"prediction": prediction.tolist(), "probabilities": probabilities.ravel().tolist(),
           "metadata": session.get_modelmeta().custom_metadata_map}, sys.stdout)
`;

/** Runs an exported model in onnxruntime on the named columns of a table. */
export function runOnnx(path, table) {
  const cells = (column) =>
    column.type === "number"
      ? Array.from(column.values, String)
      : Array.from(column.codes, (code) => column.levels[code] ?? "");
  const input = JSON.stringify(Object.fromEntries(table.columns.map((column) => [column.name, cells(column)])));
  const python = process.env.WEIR_ONNX_PYTHON ?? "python3";
  return JSON.parse(execFileSync(python, ["-c", SCRIPT, path], { input, encoding: "utf8", maxBuffer: 1 << 30 }));
}
