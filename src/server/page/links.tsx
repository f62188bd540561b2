import { useContext } from "preact/hooks";
import { Changes } from "./changes.ts";
import { linkTo } from "./route.ts";

/** Leads to what the store knows of an address or range. In an uploaded capture it is plain text. */
export function Address({ range, text = range }: { range?: string; text?: string }) {
  const stored = useContext(Changes) !== undefined;
  return <code>{stored && range ? <a href={linkTo("address", { address: range })}>{text}</a> : text}</code>;
}

export const incidentLink = (id: string): string => linkTo("incident", { id });
