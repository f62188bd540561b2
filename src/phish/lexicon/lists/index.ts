import type { WordLists } from "../lexicon.ts";
import { BRANDS } from "./brands.ts";
import { FIRST_LISTS } from "./first.ts";
import { DEVELOPER_PLATFORMS, GATEWAYS, OPEN_PLACES, PLATFORMS, PUBLISHERS, SHORTENERS } from "./platforms.ts";

const LURE_WORDS = `
  toll unpaid penalty overdue postage shipment resched colis paquete rastre encomenda resgate fidelidade premio
  kakunin tetsuzuki ninsho saihaitatsu klaim hadiah bantuan blokir presale staking rectif
`;

/** The lists that a model is trained with. It keeps a copy, so a change here reaches only the models trained after it. */
export const CURRENT_LISTS: WordLists = {
  ...FIRST_LISTS,
  brands: FIRST_LISTS.brands + BRANDS,
  publishers: FIRST_LISTS.publishers + PUBLISHERS,
  platforms: FIRST_LISTS.platforms + PLATFORMS,
  developerPlatforms: DEVELOPER_PLATFORMS,
  shorteners: FIRST_LISTS.shorteners + SHORTENERS,
  gateways: GATEWAYS,
  openPlaces: FIRST_LISTS.openPlaces + OPEN_PLACES,
  lureWords: FIRST_LISTS.lureWords + LURE_WORDS,
};
