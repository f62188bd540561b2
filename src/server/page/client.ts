import { useEffect, useState } from "preact/hooks";

const TOKEN_KEY = "weir-token";
const POLL_MS = 1000;

type Query = Record<string, string | number | undefined>;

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

function pathOf(route: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  return `/api/${route}?${new URLSearchParams(given)}`;
}

/** Rejects with a message for the user. It uses XMLHttpRequest, since fetch cannot report an upload's progress. */
export function call<Answer>(method: "GET" | "POST", route: string, options: Call = {}): Promise<Answer> {
  const { query, body, signal, onSent } = options;
  const sentToken = token.get();
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const abort = (): void => request.abort();
    request.open(method, pathOf(route, query));
    request.setRequestHeader("authorization", `Bearer ${encodeURI(sentToken ?? "")}`);
    request.responseType = "json";
    if (onSent) request.upload.onprogress = ({ loaded }) => onSent(loaded);
    request.onloadend = () => {
      const { status, response } = request;
      signal?.removeEventListener("abort", abort);
      if (status === 401 && token.get() === sentToken) token.set(null);
      if (status === 200) resolve(response);
      else reject(new Error(response?.error ?? "the server does not answer; is weir serve still running?"));
    };
    signal?.addEventListener("abort", abort);
    request.send(body);
  });
}

export interface Polled<Answer> {
  readonly answer?: Answer;
  readonly fault?: string;
  refresh(): void;
}

/** Asks every second while the tab is visible, and keeps the last answer through a failure. */
export function usePolled<Answer>(route: string, query: Query): Polled<Answer> {
  const [state, setState] = useState<{ answer?: Answer; fault?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const stopped = new AbortController();
    const { signal } = stopped;
    const poll = async (): Promise<void> => {
      const change = await call<Answer>("GET", route, { query, signal }).then(
        (answer) => ({ answer, fault: undefined }),
        ({ message }: Error) => ({ fault: message }),
      );
      if (!signal.aborted) setState((earlier) => ({ ...earlier, ...change }));
    };
    (async () => {
      for (let first = true; !signal.aborted; first = false) {
        if (first || !document.hidden) await poll();
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    })();
    return () => stopped.abort();
  }, [pathOf(route, query), round]);
  return { ...state, refresh: () => setRound((earlier) => earlier + 1) };
}
