import { NamedCells } from "../cells.ts";
import { type JsonFormat, placesIn, type TableFormat } from "../log-format.ts";

/** A Zeek log written as JSON. Zeek leaves unset members out, so no one entry can serve as a header. */
export function zeekJson(format: TableFormat): JsonFormat {
  const { gives, advice, columns, alwaysSet = [] } = format;
  return {
    gives,
    advice,
    // sip.log has the members of http.log too.
    claims: (entry) =>
      alwaysSet.some((member) => member in entry) &&
      ("id.orig_h" in entry || "id_orig_h" in entry) &&
      !("call_id" in entry),
    open() {
      const read = format.reader(placesIn(columns, format));
      const [dotted, flat] = [columns, columns.map((column) => column.replace(".", "_"))].map(
        (names) => new NamedCells(names),
      );
      return {
        read(entry, outlet) {
          const cells = "id_orig_h" in entry ? flat : dotted;
          cells.entry = entry;
          return read(cells, outlet);
        },
      };
    },
  };
}
