export type Query = Record<string, string | number | undefined>;

/** What the address bar says after `#`. It holds all that is needed to show a view again. */
export interface Route {
  readonly view: string;
  readonly query: Readonly<Record<string, string | undefined>>;
}

export function queryText(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  return `${new URLSearchParams(given)}`;
}

export function routeOf(hash: string): Route {
  const [view, ...rest] = hash.replace(/^#/, "").split("?");
  return { view, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

export function linkTo(view: string, query: Query = {}): string {
  const text = queryText(query);
  return `#${view}${text && `?${text}`}`;
}

/** With `replace`, Back passes over the step, as it should over each key that is typed. */
export function goTo(view: string, query: Query, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", linkTo(view, query));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** A form's fields that are filled in. */
export function filledIn(form: HTMLFormElement): Query {
  const fields = [...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value));
}
