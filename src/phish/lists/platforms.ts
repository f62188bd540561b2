import { words } from "./words.ts";

/** Hosts that give subdomains to writers and projects, where the visitor is seldom shown a form. */
export const PUBLISHING_PLATFORMS = words(`
  wordpress.com blogspot.com tumblr.com livejournal.com typepad.com substack.com medium.com ghost.io hashnode.dev
  over-blog.com hatenablog.com tistory.com fandom.com wikia.com wikidot.com readthedocs.io sourceforge.net
  sourceforge.io github.io gitlab.io codeberg.page neocities.org bandcamp.com itch.io deviantart.com tripod.com
`);

/** Hosts that give a subdomain to anyone, beside those in the private part of the public suffix list. */
export const HOSTING_PLATFORMS = words(`
  000webhostapp.com 000webhost.com weebly.com weeblysite.com wixsite.com wix.com godaddysites.com square.site
  squarespace.com mystrikingly.com strikingly.com jimdo.com jimdofree.com jimdosite.com yolasite.com webnode.com
  webnode.page webs.com site123.me ucoz.com ucoz.ru ucoz.net tilda.ws webflow.io carrd.co glitch.me repl.co replit.app
  surge.sh altervista.org byethost.com epizy.com rf.gd infinityfreeapp.com atwebpages.com awardspace.com
  hol.es esy.es pe.hu 16mb.com 890m.com 96.lt beget.tech swtest.ru tw1.ru xsph.ru myfreesites.net sitey.me
  moonfruit.com ukit.me bravesites.com webador.com hpage.com mybluehost.me hostingersite.com myshopify.com
  sharepoint.com typeform.com jotform.com wufoo.com zendesk.com freshdesk.com notion.site gitbook.io
  core.windows.net blob.core.windows.net web.core.windows.net appdomain.cloud amazonaws.com backblazeb2.com
  digitaloceanspaces.com googleusercontent.com dweb.link ngrok.io ngrok.app serveo.net loca.lt
  cloudapp.azure.com netlify.com
`);

export const SHORTENERS = new Set(
  words(`
    bit.ly bitly.com j.mp tinyurl.com t.co goo.gl ow.ly is.gd v.gd buff.ly cutt.ly cutt.us rebrand.ly rb.gy t.ly s.id
    tiny.cc shorturl.at bit.do lnkd.in u.to x.co clck.ru qrco.de soo.gd adf.ly shorte.st bl.ink short.gy
  `),
);

/**
 * Places on well-known sites where anyone can publish a page, a form or a download. Each is a host, which includes its
 * subdomains, and optionally the start of a path.
 */
export const OPEN_PLACES = words(`
  sites.google.com docs.google.com drive.google.com script.google.com forms.google.com lookerstudio.google.com
  storage.cloud.google.com feedproxy.google.com forms.office.com forms.microsoft.com sway.office.com
  customervoice.microsoft.com onedrive.live.com express.adobe.com spark.adobe.com indd.adobe.com
  dropbox.com/s/ dropbox.com/scl/ dl.dropbox.com app.box.com/s/ evernote.com/shard/ canva.com/design/
  apps.facebook.com forms.zoho.com forms.yandex.ru docs.qq.com archive.org/download/ us.archive.org
  forms.cloud.microsoft sway.cloud.microsoft acrobat.adobe.com/id/ app.box.com/v/ notion.so figma.com/proto/
  cdn.discordapp.com/attachments/ github.com/user-attachments/files/ huggingface.co/spaces/ app.hubspot.com/documents/
  docs.zoom.us cloud.mail.ru/public/ disk.yandex.ru wetransfer.com/downloads/
`);

/** Pages that forward to the address in a query parameter: host, start of the path, and the parameter's names. */
export const FORWARDERS: readonly { site: RegExp; path: string; parameters: readonly string[] }[] = [
  { site: /(^|\.)google\.[a-z.]+$/, path: "/url", parameters: ["q", "url"] },
  { site: /^translate\.google\./, path: "/", parameters: ["u"] },
  { site: /(^|\.)youtube\.com$/, path: "/redirect", parameters: ["q"] },
  { site: /(^|\.)(facebook|messenger)\.com$/, path: "/l.php", parameters: ["u"] },
  { site: /^l\.instagram\.com$/, path: "/", parameters: ["u"] },
  { site: /(^|\.)linkedin\.com$/, path: "/redir/", parameters: ["url"] },
  { site: /\.safelinks\.protection\.outlook\.com$/, path: "/", parameters: ["url"] },
  { site: /(^|\.)vk\.com$/, path: "/away", parameters: ["to"] },
  { site: /^steamcommunity\.com$/, path: "/linkfilter", parameters: ["url", "u"] },
  { site: /^duckduckgo\.com$/, path: "/l/", parameters: ["uddg"] },
];
