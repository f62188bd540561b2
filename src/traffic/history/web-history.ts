import { ADDRESS_WORDS, hashAddress } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import type { Visit } from "../../input/messages/request-digest.ts";
import { DESTINATION, Protocol } from "../../input/packets/packet.ts";
import { Trait, visitOf } from "../messages/visit.ts";
import { Admission } from "./admission.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf, Span } from "./history-table.ts";
import { readEnds } from "./read-ends.ts";

export enum Web {
  /** What the record is worth when room is short. Misses and attacks count most. */
  worth,
  served,
  /** Of those, the ones that a page of the site led to. */
  followed,
  /** Different browsers, or clients of a proxy, that were served at this address. */
  visitors,
  robots,
  /** Files that it stored, and folders that it listed. */
  filed,
  misses,
  /** Different missing paths. The tallies down to `led` are of those. */
  newMisses,
  newPatterns,
  linked,
  assets,
  customary,
  sensitive,
  programs,
  numbered,
  depths,
  lengths,
  /** Sensitive paths that no page led to. */
  unprompted,
  /** Those that a page of another site may have asked for. */
  led,
  /** For the detector of attacks: requests that held one, those answered with success, and different ones that could be grounds. */
  attacks,
  attacksServed,
  newAttacks,
}

export enum WebMark {
  /** For a server: the site that most of its referrers name, and its lead in the vote. */
  site,
  siteLead,
  /** The run of misses. */
  firstMiss,
  lastMiss,
  unreportedMisses,
  firstUnreported,
  /** For the detector of attacks: a bit for each technique that the client has tried, and when it last did. */
  techniques,
  lastAttack,
  /** The visitor at this address that has shown that it only borrows a browser's name. */
  impostor,
}

export enum Seen {
  paths,
  patterns,
  visitors,
  attacks,
  count,
}

export const SUSPECT_WORTH = 16;
/** Two clients of a proxy say as much as three browsers. */
const FORWARDED_WEIGHT = 1.5;
/** A longer pause ends a run of misses. */
export const LONGEST_PAUSE = 6 * 3600 * SECOND;
const MOST_LEAD = 1000;
/** Three requests, less what fades in a few hours. */
const USER_FOLLOWS = 2.5;
/** In a key, keeps what may be forged apart from what the same address is proved to have done. */
const UNPROVED = 255;
const TRAIT_TALLIES = [
  [Trait.asset, Web.assets],
  [Trait.customary, Web.customary],
  [Trait.program, Web.programs],
  [Trait.numbered, Web.numbered],
] as const;

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/** What each client has asked of each web server, and what came of it. */
export class WebHistory extends HistoryTable {
  /** These are of the request last added. The slot is -1 if its client was given no record. */
  slot = -1;
  visit!: Visit;
  isNewMiss = false;
  /** A page of another site made the client ask, so the client may be its victim. */
  private isLed = false;
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  private readonly key = new HistoryKey();
  private readonly admission = new Admission();

  constructor(capacity: number) {
    super({ tallies: namesOf(Web), marks: namesOf(WebMark), novelties: Seen.count }, capacity);
  }

  addRequest(request: HttpRequest): void {
    const { status, time } = request;
    const visit = request.digest?.visit ?? visitOf(request);
    const isServed = isSuccess(status) || status === 304;
    this.setKey(request);
    const site = visit.site || (visit.referrer && this.usualSite(request, isServed ? visit.referrer : 0));
    const isFollowed = visit.referrer !== 0 && visit.referrer === site;
    this.visit = visit;
    this.isLed = (visit.traits & Trait.crossSite) !== 0 || (visit.referrer !== 0 && !isFollowed);
    this.isNewMiss = false;
    this.slot = this.recordOf(Scope.client, request);
    if (this.slot < 0) return;
    this.noteSource(this.slot, this.addresses);
    this.add(this.slot, Web.worth);
    if (visit.traits & Trait.impostor) this.setMark(this.slot, WebMark.impostor, visit.visitor);
    if (visit.traits & Trait.robots) this.add(this.slot, Web.robots);
    if (visit.traits & Trait.fileStore) this.add(this.slot, Web.filed);
    if (isServed) this.addServed(isFollowed);
    else if (visit.missed !== "") this.addMiss(time);
  }

  /** Whether the client has asked for robots.txt within about two days. */
  get hasReadRobots(): boolean {
    return this.tally(this.slot, Web.robots, Span.day) > 0.1;
  }

  /** Whether the client has stored a file or listed a folder within about two days. */
  get keepsFiles(): boolean {
    return this.tally(this.slot, Web.filed, Span.day) > 0.1;
  }

  /** Whether someone else's page made the client ask, or could have. */
  get mayBeLed(): boolean {
    const { traits, visitor, referrer, site } = this.visit;
    if (this.isLed) return true;
    if (visitor === this.mark(this.slot, WebMark.impostor)) return false;
    if (traits & Trait.oldBrowser) return referrer === 0 && this.followsLinks;
    // A post on the site itself can hold pictures, but no script. Where only referrers name the site, a page can outvote them.
    const isOwnDoing = traits & Trait.submitted && referrer !== 0 && site !== 0;
    return (traits & Trait.browser) !== 0 && !isOwnDoing;
  }

  /** Whether the client has been served what the site's own pages led to, other than attacks. */
  get followsLinks(): boolean {
    const day = (tally: Web): number => this.tally(this.slot, tally, Span.day);
    return day(Web.followed) - day(Web.attacksServed) >= USER_FOLLOWS;
  }

  get saysCrawler(): boolean {
    return (this.visit.traits & Trait.crawler) !== 0;
  }

  private addServed(isFollowed: boolean): void {
    const { slot, visit } = this;
    const weight = visit.traits & Trait.forwarded ? FORWARDED_WEIGHT : Number(isFollowed);
    this.add(slot, Web.served);
    if (isFollowed) this.add(slot, Web.followed);
    if (weight > 0) this.add(slot, Web.visitors, weight * this.novelty.add(slot, Seen.visitors, visit.visitor));
  }

  private addMiss(time: number): void {
    const { slot, visit } = this;
    const novelty = this.novelty.add(slot, Seen.paths, visit.path);
    this.add(slot, Web.misses);
    if (time - this.mark(slot, WebMark.lastMiss) > LONGEST_PAUSE) {
      for (const mark of [WebMark.firstMiss, WebMark.lastMiss]) this.setMark(slot, mark, time);
      this.setMark(slot, WebMark.unreportedMisses, 0);
    }
    if (this.mark(slot, WebMark.unreportedMisses) === 0) this.setMark(slot, WebMark.firstUnreported, time);
    this.addToMark(slot, WebMark.unreportedMisses);
    if (novelty === 0) return;
    const newPattern = this.novelty.add(slot, Seen.patterns, visit.pattern);
    // Logs or backups that differ only in their numbers are one sensitive path.
    const sensitive = visit.traits & Trait.sensitive ? newPattern : 0;
    this.isNewMiss = true;
    this.setMark(slot, WebMark.lastMiss, time);
    this.add(slot, Web.worth, SUSPECT_WORTH);
    this.add(slot, Web.newMisses, novelty);
    this.add(slot, Web.newPatterns, newPattern);
    this.add(slot, Web.depths, novelty * visit.depth);
    this.add(slot, Web.lengths, novelty * visit.length);
    for (const [trait, tally] of TRAIT_TALLIES) if (visit.traits & trait) this.add(slot, tally, novelty);
    if (visit.referrer !== 0 || this.isLed) this.add(slot, Web.linked, novelty);
    else this.add(slot, Web.unprompted, sensitive);
    this.add(slot, Web.sensitive, sensitive);
    if (this.mayBeLed) this.add(slot, Web.led, novelty);
  }

  /** The request's record of one scope. Requests that may be forged get only so many new ones, and then -1. */
  private recordOf(scope: Scope, { ends, time }: HttpRequest): number {
    const key = this.key.of(scope);
    const slot = this.find(key, time);
    if (slot >= 0) return slot;
    const isAdmitted = ends.proved || this.admission.admits(hashAddress(this.addresses, DESTINATION, 0), time);
    return isAdmitted ? this.open(key, time) : -1;
  }

  /** A log seldom names its site, but most referrers do. This is a majority vote in constant space. */
  private usualSite(request: HttpRequest, vote: number): number {
    const server = this.recordOf(Scope.service, request);
    if (server < 0) return 0;
    const lead = this.mark(server, WebMark.siteLead);
    this.add(server, Web.worth, SUSPECT_WORTH);
    if (vote !== 0) {
      if (lead === 0) this.setMark(server, WebMark.site, vote);
      const agrees = vote === this.mark(server, WebMark.site);
      this.setMark(server, WebMark.siteLead, Math.min(MOST_LEAD, lead + (agrees ? 1 : -1)));
    }
    return this.mark(server, WebMark.site);
  }

  /** A log has records of its own, or a request that the packets show too would count twice. */
  private setKey({ ends }: HttpRequest): void {
    readEnds(ends, this.addresses);
    this.key.set(this.addresses, ends.logged ? 0 : ends.proved ? Protocol.tcp : UNPROVED, ends.serverPort);
  }
}
