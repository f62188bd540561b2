import { useEffect, useState } from "preact/hooks";
import { type Query, queryText } from "./route.ts";

const TOKEN_KEY = "weir-token";
const POLL_MS = 1000;
/** A search may read all of a large store. */
export const SEARCH_POLL_MS = 5000;
/** A server that has been stopped or cut off refuses nothing; it only falls silent. */
const OVERDUE_MS = 5000;
/** A connection that was lost on the way may never end by itself. */
const ABANDON_MS = 60_000;
export const NO_ANSWER = "the server does not answer; is weir serve still running?";

/** Session storage belongs to this port and this tab alone. */
export const token = {
  get: (): string | null => sessionStorage.getItem(TOKEN_KEY),
  set(value: string | null): void {
    if (value === null) sessionStorage.removeItem(TOKEN_KEY);
    else sessionStorage.setItem(TOKEN_KEY, value);
    token.onChange();
  },
  onChange: (): void => {},
};

interface Call {
  readonly query?: Query;
  readonly body?: Blob | string;
  readonly signal?: AbortSignal;
  readonly onSent?: (bytes: number) => void;
}

const pathOf = (route: string, query: Query = {}): string => `/api/${route}?${queryText(query)}`;
const authorization = (sent: string | null): string => `Bearer ${encodeURI(sent ?? "")}`;

/** Rejects with a message for the user. It uses XMLHttpRequest, since fetch cannot report an upload's progress. */
export function call<Answer>(method: "GET" | "POST", route: string, options: Call = {}): Promise<Answer> {
  const { query, body, signal, onSent } = options;
  const sentToken = token.get();
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = (): void => request.abort();
    request.open(method, pathOf(route, query));
    request.setRequestHeader("authorization", authorization(sentToken));
    request.responseType = "json";
    if (onSent) request.upload.onprogress = ({ loaded }) => onSent(loaded);
    request.onloadend = () => {
      const { status, response } = request;
      signal?.removeEventListener("abort", abort);
      if (status === 401 && token.get() === sentToken) token.set(null);
      if (status === 200) resolve(response);
      else reject(new Error(response?.error ?? NO_ANSWER));
    };
    signal?.addEventListener("abort", abort);
    request.send(body);
  });
}

export function saveAs(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), ABANDON_MS);
}

/** Saves an answer as a file. A plain link could not carry the token. */
export async function download(route: string, query: Query, name: string): Promise<void> {
  const response = await fetch(pathOf(route, query), { headers: { authorization: authorization(token.get()) } }).catch(
    () => undefined,
  );
  if (!response?.ok) throw new Error((await response?.json().catch(() => undefined))?.error ?? NO_ANSWER);
  saveAs(await response.blob(), name);
}

export interface Polled<Answer> {
  readonly answer?: Answer;
  /** The answer is to an earlier query. */
  readonly stale: boolean;
  readonly fault?: string;
  refresh(): void;
}

/** Asks again and again while the tab is visible, and keeps the last answer through a failure. */
export function usePolled<Answer>(route: string, query: Query, pauseMs = POLL_MS): Polled<Answer> {
  const [state, setState] = useState<{ answer?: Answer; fault?: string; answered?: string }>({});
  const [round, setRound] = useState(0);
  const path = pathOf(route, query);
  useEffect(() => {
    const stopped = new AbortController();
    const { signal } = stopped;
    const update = (change: typeof state): unknown =>
      signal.aborted || setState((earlier) => ({ ...earlier, ...change }));
    const poll = async (): Promise<void> => {
      const overdue = setTimeout(update, OVERDUE_MS, { fault: NO_ANSWER });
      await call<Answer>("GET", route, {
        query,
        signal: AbortSignal.any([signal, AbortSignal.timeout(ABANDON_MS)]),
      }).then(
        (answer) => update({ answer, answered: path, fault: undefined }),
        ({ message }: Error) => update({ fault: message }),
      );
      clearTimeout(overdue);
    };
    (async () => {
      for (let first = true; !signal.aborted; first = false) {
        if (first || !document.hidden) await poll();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    })();
    return () => stopped.abort();
  }, [path, round]);
  const { answer, fault, answered } = state;
  return { answer, fault, stale: answered !== path, refresh: () => setRound((earlier) => earlier + 1) };
}
