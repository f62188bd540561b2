import { countOf } from "../../core/format-count.ts";
import { siteOf } from "../url/site.ts";
import type { UrlFacts } from "../url/url-facts.ts";
import type { PageEvidence } from "./page-evidence.ts";
import type { Page } from "./parse-page.ts";

/** Mohammad, Thabtah and McCluskey's limits for links and for embedded media. */
const SUSPECT_LINK_SHARE = 0.67;
const SUSPECT_RESOURCE_SHARE = 0.61;
/** A share of fewer says nothing. */
const FEWEST_FOR_SHARE = 3;
const DEAD_LINK = /^(?:#!?$|$|javascript:|about:blank)/i;
const TITLE_CHARACTERS = 200;

/** Returns a function that gives the host of an address on the page, if that belongs to another site. */
function outsideHostFinder(page: Page, facts: UrlFacts): (address?: string) => string | undefined {
  const { pageUrl: url, lexicon } = facts;
  const own = `https://${url.host}${url.path}`;
  const base = URL.parse(page.base ?? "", own)?.href ?? own;
  return (address) => {
    const target = address ? URL.parse(address, base) : undefined;
    if (!target?.protocol.startsWith("http")) return undefined;
    const host = target.hostname.replace(/^www\.|\.$/g, "");
    return host === url.host || siteOf(host, lexicon).domain === url.domain ? undefined : host;
  };
}

const share = (part: readonly unknown[], whole: readonly unknown[]): number => part.length / (whole.length || 1);
const some = (names: readonly (string | undefined)[]): string => [...new Set(names)].slice(0, 3).join(", ");

/** What a page shows, given the URL that it was served from. */
export function weighPage(page: Page, facts: UrlFacts): PageEvidence {
  const outside = outsideHostFinder(page, facts);
  const { forms, links, resources, hiddenFrames, passwordFields } = page;
  const actions = forms.flatMap((form) => form.actions);
  const formHosts = actions.map(outside).filter(Boolean);
  const passwordLeaves = forms.some((form) => form.hasPassword && form.actions.some(outside));
  const mailActions = actions.filter((action) => /^mailto:/i.test(action));
  const deadLinks = links.filter((link) => DEAD_LINK.test(link));
  const outsideLinks = links.filter(outside);
  const outsideResources = resources.filter(outside);
  const frameHosts = hiddenFrames.map(outside).filter(Boolean);
  const forwardsTo = outside(page.refresh);
  const brand = facts.lexicon.brands.borrowed(
    page.title.slice(0, TITLE_CHARACTERS).toLowerCase(),
    facts.pageUrl.domain,
  );
  const warnings = [
    formHosts.length > 0 &&
      `a form ${passwordLeaves ? "with a password field " : ""}posts to another site: ${some(formHosts)}`,
    mailActions.length > 0 && `a form is sent by mail: ${some(mailActions).slice(0, TITLE_CHARACTERS)}`,
    passwordFields > 0 && `the page has ${countOf(passwordFields, "password field")}`,
    passwordFields > 0 && brand && `the page's title names ${brand.name}, whose site is ${brand.domains[0]}`,
    links.length >= FEWEST_FOR_SHARE &&
      share(outsideLinks, links) + share(deadLinks, links) > SUSPECT_LINK_SHARE &&
      `of ${links.length} links, ${outsideLinks.length} lead outside the site and ${deadLinks.length} lead nowhere`,
    resources.length >= FEWEST_FOR_SHARE &&
      share(outsideResources, resources) > SUSPECT_RESOURCE_SHARE &&
      `${outsideResources.length} of ${resources.length} resources load from outside the site: ${some(outsideResources.map(outside))}`,
    hiddenFrames.length > 0 &&
      `the page has ${countOf(hiddenFrames.length, "hidden frame")}${frameHosts.length > 0 ? `, from ${some(frameHosts)}` : ""}`,
    page.blocksRightClick && "the page blocks right-click",
    page.rewritesStatus && "a link rewrites the status bar",
    forwardsTo && `the page forwards to another site: ${forwardsTo}`,
  ];
  return {
    page_forms: forms.length,
    page_outside_forms: formHosts.length,
    page_mail_forms: mailActions.length,
    page_blank_forms: actions.filter((action) => DEAD_LINK.test(action)).length,
    page_password_fields: passwordFields,
    page_links: links.length,
    page_outside_link_share: share(outsideLinks, links),
    page_dead_link_share: share(deadLinks, links),
    page_resources: resources.length,
    page_outside_resource_share: share(outsideResources, resources),
    page_outside_icon: Number(outside(page.icon) !== undefined),
    page_hidden_frames: hiddenFrames.length,
    page_blocks_right_click: Number(page.blocksRightClick),
    page_rewrites_status: Number(page.rewritesStatus),
    page_forwards_outside: Number(forwardsTo !== undefined),
    page_title_brand: Number(brand !== undefined),
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}
