/** What is counted in a saved page. Each is also a feature of models that are trained with pages. */
export const PAGE_FEATURES = [
  "page_forms",
  "page_outside_forms",
  "page_mail_forms",
  "page_blank_forms",
  "page_password_fields",
  "page_links",
  "page_outside_link_share",
  "page_dead_link_share",
  "page_resources",
  "page_outside_resource_share",
  "page_outside_icon",
  "page_hidden_frames",
  "page_blocks_right_click",
  "page_rewrites_status",
  "page_forwards_outside",
  "page_title_brand",
] as const;

export type PageEvidence = Record<(typeof PAGE_FEATURES)[number], number> & {
  /** The findings that a person should know of, in words. */
  readonly warnings: readonly string[];
};
