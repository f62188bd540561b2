import { InputError } from "../../core/errors.ts";
import {
  arrayField,
  type Field,
  floatField,
  integerField,
  integersField,
  messageField,
  textField,
} from "./protobuf.ts";

// Field numbers and enumerations are those of onnx.proto.
const IR_VERSION = 8;
/** A file ends at 2 GiB. */
const MAX_BYTES = 2e9;
const ML_DOMAIN = "ai.onnx.ml";
const OPSETS = { "": 17, [ML_DOMAIN]: 3 };
const ML_OPERATORS = new Set(["LabelEncoder", "TreeEnsembleRegressor"]);
export const ElementType = { float: 1, int64: 7, string: 8 } as const;
const AttributeType = { float: 1, int: 2, string: 3, floats: 6, ints: 7, strings: 8 };

/** A bare number is an integer; write a float as `{ float: 0.5 }`. */
export type Attribute = number | { float: number } | string | Int32Array | Float32Array | readonly string[];

function attributeValue(value: Attribute): [type: number, value: Field] {
  if (typeof value === "number") return [AttributeType.int, integerField(3, value)];
  if (typeof value === "string") return [AttributeType.string, textField(4, value)];
  if (value instanceof Float32Array) return [AttributeType.floats, arrayField(7, value)];
  if (value instanceof Int32Array) return [AttributeType.ints, integersField(8, value)];
  if ("float" in value) return [AttributeType.float, floatField(2, value.float)];
  return [AttributeType.strings, textField(9, value)];
}

/** Describes a tensor whose first dimension is the number of rows. */
function valueInfo(field: number, name: string, type: keyof typeof ElementType, widths: readonly number[]): Field {
  const dimensions = [textField(2, "rows"), ...widths.map((width) => integerField(1, width))];
  const shape = messageField(
    2,
    dimensions.map((dimension) => messageField(1, dimension)),
  );
  const tensor = messageField(1, integerField(1, ElementType[type]), shape);
  return messageField(field, textField(1, name), messageField(2, tensor));
}

/** Builds an ONNX model at opset 17. Each method that adds a tensor returns its name. */
export class OnnxGraph {
  private readonly fields: Field[] = [];
  private readonly names = new Set<string>();
  private bytes = 0;

  /** Declare inputs first, so that they get the names that they ask for. */
  input(wanted: string, type: keyof typeof ElementType, widths: readonly number[]): string {
    const name = this.claim(wanted);
    this.fields.push(valueInfo(11, name, type, widths));
    return name;
  }

  output(wanted: string, tensor: string, type: keyof typeof ElementType, widths: readonly number[]): string {
    const name = this.addNode("Identity", [tensor], {}, this.claim(wanted));
    this.fields.push(valueInfo(12, name, type, widths));
    return name;
  }

  floats(values: ArrayLike<number>, dimensions = [values.length]): string {
    return this.constant("float", dimensions, arrayField(9, Float32Array.from(values)));
  }

  integers(values: ArrayLike<number>, dimensions = [values.length]): string {
    return this.constant("int64", dimensions, arrayField(9, BigInt64Array.from(Array.from(values, BigInt))));
  }

  /** Applies an operator that has one output. */
  node(operator: string, inputs: readonly string[], attributes: Record<string, Attribute> = {}): string {
    return this.addNode(operator, inputs, attributes, this.claim(`${operator}_${this.names.size}`));
  }

  /** Gives each row of a tensor a new shape. */
  reshape(tensor: string, shape: readonly number[]): string {
    return this.node("Reshape", [tensor, this.integers([-1, ...shape])]);
  }

  encode(metadata: Record<string, string>): Uint8Array {
    return Buffer.concat([
      integerField(1, IR_VERSION),
      textField(2, "weir"),
      messageField(7, textField(2, "weir"), this.fields),
      ...Object.entries(OPSETS).map(([domain, version]) =>
        messageField(8, textField(1, domain), integerField(2, version)),
      ),
      ...Object.entries(metadata).map(([key, value]) => messageField(14, textField(1, key), textField(2, value))),
    ]);
  }

  private claim(wanted: string): string {
    let name = wanted;
    while (name === "" || this.names.has(name)) name += "_";
    this.names.add(name);
    return name;
  }

  private constant(type: keyof typeof ElementType, dimensions: readonly number[], data: Field): string {
    const name = this.claim(`constant_${this.names.size}`);
    this.bytes += data.length;
    const shape = dimensions.map((size) => integerField(1, size));
    this.fields.push(messageField(5, shape, integerField(2, ElementType[type]), textField(8, name), data));
    return name;
  }

  private addNode(operator: string, inputs: readonly string[], attributes: Record<string, Attribute>, name: string) {
    const attributeFields = Object.entries(attributes).map(([key, value]) => {
      const [type, field] = attributeValue(value);
      return messageField(5, textField(1, key), field, integerField(20, type));
    });
    this.bytes += attributeFields.reduce((sum, field) => sum + field.length, 0);
    if (this.bytes > MAX_BYTES) throw new InputError("it is too large for one ONNX file");
    const domain = textField(7, ML_OPERATORS.has(operator) ? ML_DOMAIN : "");
    const naming = [textField(1, inputs), textField(2, name), textField(3, name), textField(4, operator)];
    this.fields.push(messageField(1, naming, attributeFields, domain));
    return name;
  }
}
