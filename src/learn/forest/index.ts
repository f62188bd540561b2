export { encodeOnnx, exportOnnx } from "../../model/onnx/export.ts";
