import type { Command } from "commander";
import { loadModel } from "../../model/model-file.ts";
import { exportOnnx } from "../../model/onnx/export.ts";
import { checkOutput } from "../check-output.ts";
import { printNotice } from "../terminal.ts";

export default function define(command: Command): void {
  command
    .argument("<model>", "a model file from `weir train`")
    .requiredOption("-o, --output <file>", "the ONNX file to write")
    .action(async (path: string, { output }: { output: string }) => {
      await checkOutput(output, [path]);
      const model = await loadModel(path);
      await exportOnnx(model, output, path);
      printNotice(`Wrote ${output}, with ${model.columns.length} inputs and ${model.classes.length} classes.`);
    });
}
