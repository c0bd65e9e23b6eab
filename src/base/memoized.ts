/** Has `compute` run once for each object, whose result is kept for as long as it lives. Other keys need a `Map`. */
export function memoized<Key, Value>(
  compute: (key: Key) => Value,
  values: NoInfer<Pick<Map<Key, Value>, "get"> & { set(key: Key, value: Value): unknown }> = new WeakMap<
    Key & object,
    Value
  >(),
): (key: Key) => Value {
  return (key) => {
    let value = values.get(key);
    if (value === undefined) {
      value = compute(key);
      values.set(key, value);
    }
    return value;
  };
}
