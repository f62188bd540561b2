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
import { LiveState } from "./live-state.ts";

const SHOWN_BLOCKS = 100;

function kindsIn(store: Store): Kinds {
  return [...new Set([...ATTACK_KINDS, ...store.index.kinds()])].map((kind) => [kind, kindTitle(kind)]);
}

function viewList({ incidents, count }: ReturnType<typeof findIncidents>, current: LiveState): IncidentList {
  return { incidents: incidents.map((found) => viewIncident(found, current)), count };
}

function viewBlocks(blocks: readonly Block[], current: LiveState): BlockPage {
  const views = blocks.map((block) => current.viewBlock(block)).sort((a, b) => Number(b.active) - Number(a.active));
  return { blocks: views.slice(0, SHOWN_BLOCKS), count: blocks.length };
}

/** A removal that the firewall has refused leaves its block in the list. */
export function readBlocks(store: Store, search: string, limit: number): BlockPage {
  const current = new LiveState(store);
  const { blocks, count } = store.findBlocks(search, limit, current.fault?.since);
  return { blocks: blocks.map((block) => current.viewBlock(block)), count };
}

export function readSearch(store: Store, search: IncidentSearch): SearchPage {
  return { ...viewList(findIncidents(store, search), new LiveState(store)), kinds: kindsIn(store) };
}

export function readIncident(store: Store, id: string): IncidentPage {
  const [found, current] = [getIncident(store, id), new LiveState(store)];
  const { incident } = found;
  return {
    incident: viewIncident(found, current, { allSources: true }),
    ...chartOf(store, periodAround(incident, current.edge().end), [incident.id]),
    ...viewBlocks(store.blocksFrom(incident.id), current),
  };
}

export function readAddress(store: Store, text: string, limit: number): AddressPage {
  const [{ address, asSource, asTarget, blocks, rules }, current] = [
    lookUpAddress(store, text, { limit }),
    new LiveState(store),
  ];
  const lists = { asSource: viewList(asSource, current), asTarget: viewList(asTarget, current) };
  return { address, ...lists, ...viewBlocks(blocks, current), rules };
}

export function readRules(store: Store): RulesPage {
  return { rules: ignoreRules(store, { all: true }).reverse(), kinds: kindsIn(store) };
}
