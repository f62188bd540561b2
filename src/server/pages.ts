import { ATTACK_KINDS } from "../detectors/list.ts";
import type { Block } from "../respond/blocking/block.ts";
import { kindTitle } from "../respond/describe.ts";
import { lookUpAddress } from "../respond/search/address-record.ts";
import { findIncidents, getIncident } from "../respond/search/find-incidents.ts";
import type { IncidentSearch } from "../respond/search/query.ts";
import { ignoreRules } from "../respond/silence/ignore-rules.ts";
import type { Store } from "../respond/store/store.ts";
import type { AddressPage, BlockPage, IncidentList, IncidentPage, Kinds, RulesPage, SearchPage } from "./api.ts";
import { chartOf, periodAround } from "./chart-data.ts";
import { viewIncident } from "./incident-view.ts";
import { Present } from "./present.ts";

const SHOWN_BLOCKS = 100;

function kindsIn(store: Store): Kinds {
  return [...new Set([...ATTACK_KINDS, ...store.index.kinds()])].map((kind) => [kind, kindTitle(kind)]);
}

function viewList({ incidents, count }: ReturnType<typeof findIncidents>, present: Present): IncidentList {
  return { incidents: incidents.map((found) => viewIncident(found, present)), count };
}

function viewBlocks(blocks: readonly Block[], present: Present): BlockPage {
  const views = blocks.map((block) => present.viewBlock(block)).sort((a, b) => Number(b.active) - Number(a.active));
  return { blocks: views.slice(0, SHOWN_BLOCKS), count: blocks.length };
}

/** A removal that the firewall has refused leaves its block in the list. */
export function readBlocks(store: Store, search: string, limit: number): BlockPage {
  const present = new Present(store);
  const { blocks, count } = store.findBlocks(search, limit, present.fault?.since);
  return { blocks: blocks.map((block) => present.viewBlock(block)), count };
}

export function readSearch(store: Store, search: IncidentSearch): SearchPage {
  return { ...viewList(findIncidents(store, search), new Present(store)), kinds: kindsIn(store) };
}

export function readIncident(store: Store, id: string): IncidentPage {
  const [found, present] = [getIncident(store, id), new Present(store)];
  const { incident } = found;
  return {
    incident: viewIncident(found, present, { allSources: true }),
    ...chartOf(store, periodAround(incident, present.edge().end), [incident.id]),
    ...viewBlocks(store.blocksFrom(incident.id), present),
  };
}

export function readAddress(store: Store, text: string, limit: number): AddressPage {
  const [{ address, asSource, asTarget, blocks, rules }, present] = [
    lookUpAddress(store, text, { limit }),
    new Present(store),
  ];
  const lists = { asSource: viewList(asSource, present), asTarget: viewList(asTarget, present) };
  return { address, ...lists, ...viewBlocks(blocks, present), rules };
}

export function readRules(store: Store): RulesPage {
  return { rules: ignoreRules(store, { all: true }).reverse(), kinds: kindsIn(store) };
}
