import { InputError } from "../../core/errors.ts";
import { inputName, readInput } from "../../core/input.ts";
import { type Attributes, refreshTarget, scanHtml } from "./scan-html.ts";

const MOST_PAGE_BYTES = 32 << 20;

export interface PageForm {
  /** Every address that it can be sent to: its `action` and its buttons' `formaction`. */
  readonly actions: string[];
  hasPassword: boolean;
}

/** What a page holds, with addresses as written. None of it depends on where the page came from. */
export interface Page {
  title: string;
  base?: string;
  icon?: string;
  refresh?: string;
  readonly forms: PageForm[];
  readonly links: string[];
  readonly resources: string[];
  readonly hiddenFrames: string[];
  passwordFields: number;
  blocksRightClick: boolean;
  rewritesStatus: boolean;
}

const SOURCE_TAGS = new Set(["img", "script", "audio", "video", "source", "embed"]);
const HIDING_STYLE =
  /display\s*:\s*none|visibility\s*:\s*hidden|(?:^|[;\s])(?:width|height|opacity)\s*:\s*[01]px|(?:^|[;\s])(?:width|height|opacity)\s*:\s*0(?![.\d])/i;
const CANCELS = /return[\s(]*(?:false|!1)|preventDefault/;
const RIGHT_CLICK_SCRIPT =
  /(?:(?:document|window|body)\)?\.(?:oncontextmenu\s{0,9}=|(?:addEventListener|on|bind)\(\s{0,9}["']contextmenu)|\.button\s{0,9}===?\s{0,9}2)[\s\S]{0,120}?(?:return\s{0,9}\(?(?:false|!1)|preventDefault|alert\()/;

function isHidden(attributes: Attributes): boolean {
  const tiny = ["width", "height"].some((side) => /^[01](px)?$/.test(attributes.get(side) ?? ""));
  return tiny || attributes.has("hidden") || HIDING_STYLE.test(attributes.get("style") ?? "");
}

class PageBuilder {
  readonly page: Page = {
    title: "",
    forms: [],
    links: [],
    resources: [],
    hiddenFrames: [],
    passwordFields: 0,
    blocksRightClick: false,
    rewritesStatus: false,
  };
  private form: PageForm | undefined;
  private inside = "";
  private titles = 0;

  open(tag: string, attributes: Attributes): void {
    const { page } = this;
    const [href, src] = [attributes.get("href"), attributes.get("src")];
    this.inside = tag;
    if (tag === "title") this.titles++;
    else if (tag === "a" && href !== undefined) page.links.push(href);
    else if (tag === "base") page.base ??= href;
    else if (tag === "link" && href) this.addLinkTag(attributes.get("rel") ?? "", href);
    else if (SOURCE_TAGS.has(tag) && src) page.resources.push(src);
    else if (tag === "iframe" && isHidden(attributes)) page.hiddenFrames.push(src ?? "");
    else if (tag === "meta") page.refresh ??= refreshTarget(tag, attributes);
    else this.addFormPart(tag, attributes);
    page.blocksRightClick ||= CANCELS.test(attributes.get("oncontextmenu") ?? "");
    page.rewritesStatus ||= attributes.get("onmouseover")?.includes("window.status") ?? false;
  }

  close(tag: string): void {
    this.inside = "";
    if (tag === "form") this.form = undefined;
  }

  text(text: string): void {
    if (this.inside === "title" && this.titles === 1) this.page.title += text;
    if (this.inside === "script") this.page.blocksRightClick ||= RIGHT_CLICK_SCRIPT.test(text);
  }

  private addLinkTag(relation: string, href: string): void {
    if (/icon/i.test(relation)) this.page.icon ??= href;
    if (/icon|stylesheet/i.test(relation)) this.page.resources.push(href);
  }

  private addFormPart(tag: string, attributes: Attributes): void {
    // Browsers ignore a form inside another.
    if (tag === "form" && !this.form) {
      this.form = { actions: [attributes.get("action") ?? ""], hasPassword: false };
      this.page.forms.push(this.form);
    }
    const action = attributes.get("formaction");
    if (action) this.form?.actions.push(action);
    if (tag !== "input" || attributes.get("type")?.toLowerCase() !== "password") return;
    this.page.passwordFields++;
    if (this.form) this.form.hasPassword = true;
  }
}

export function parsePage(html: string): Page {
  const builder = new PageBuilder();
  scanHtml(html, builder);
  return builder.page;
}

export async function readPage(path: string): Promise<string> {
  const html = new TextDecoder().decode(await readInput(path, MOST_PAGE_BYTES));
  if (/<[a-z!]/i.test(html) && !html.slice(0, 512).includes("\0")) return html;
  throw new InputError(`${inputName(path)} holds no HTML in UTF-8; save the page as HTML only`);
}
