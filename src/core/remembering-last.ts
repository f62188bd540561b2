/** For texts that come in runs, as the times in a log do. */
export function rememberingLast<Value>(convert: (text: string) => Value): (text: string) => Value {
  let last: string | undefined;
  let value: Value;
  return (text) => {
    if (text !== last) value = convert(text);
    last = text;
    return value;
  };
}
