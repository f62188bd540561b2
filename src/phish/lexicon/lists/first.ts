import type { WordLists } from "../lexicon.ts";

/**
 * Models of the first release hold no lists of their own and are read with these, so a change here would change their
 * verdicts. New entries go in the files beside this one.
 */
export const FIRST_LISTS: WordLists = {
  brands: `
    paypal: paypal.com paypal.me paypalobjects.com paypal-community.com paypal.de paypal.co.uk
    apple appleid icloud itunes: apple.com icloud.com itunes.com apple.co
    microsoft office365 outlook onedrive sharepoint hotmail: microsoft.com microsoftonline.com microsoft365.com live.com
      office.com office365.com outlook.com onedrive.com hotmail.com msn.com bing.com azure.com windows.com xbox.com
      skype.com visualstudio.com cloud.microsoft microsoftonline.us office365.us aka.ms
    google gmail youtube: google.com gmail.com youtube.com youtu.be android.com googleblog.com googlesource.com
      blog.google google.co.uk google.de google.fr google.es google.it google.nl google.pl google.ca google.ch google.ru
      google.com.au google.com.br google.com.mx google.com.tr google.co.in google.co.jp google.co.id google.com.hk
      google.at google.be google.cz google.dk google.fi google.gr google.hu google.ie google.no google.pt google.ro
      google.se google.cl google.ae google.co.kr google.co.nz google.co.th google.co.za google.co.il google.com.ar
      google.com.co google.com.eg google.com.ng google.com.ph google.com.pk google.com.sa google.com.sg google.com.tw
      google.com.ua google.com.vn
    amazon: amazon.com amazon.co.uk amazon.de amazon.fr amazon.it amazon.es amazon.nl amazon.ca amazon.in amazon.se
      amazon.pl amazon.ae amazon.sg amazon.co.jp amazon.com.au amazon.com.br amazon.com.mx amazon.com.tr amazon.cn
      amazon.jobs amazon.science aboutamazon.com primevideo.com
    facebook: facebook.com fb.com meta.com messenger.com
    instagram: instagram.com
    whatsapp: whatsapp.com
    telegram: telegram.org
    twitter: x.com twitter.com
    linkedin: linkedin.com
    tiktok: tiktok.com
    snapchat: snapchat.com
    discord: discord.com discordapp.com discord.gg
    netflix: netflix.com
    spotify: spotify.com
    yahoo: yahoo.com yahoo.co.jp
    aol: aol.com
    adobe: adobe.com
    dropbox: dropbox.com
    docusign: docusign.com docusign.net
    wetransfer: wetransfer.com
    github: github.com github.blog
    okta: okta.com
    godaddy: godaddy.com
    ebay: ebay.com ebay.co.uk ebay.de ebay.fr ebay.it ebay.es ebay.ca ebay.com.au ebay.at ebay.ch ebay.ie
      ebay.nl ebay.be ebay.pl
    alibaba aliexpress: alibaba.com aliexpress.com alibabacloud.com
    rakuten: rakuten.co.jp rakuten.com rakuten-card.co.jp rakuten-bank.co.jp
    mercari: mercari.com
    mercadolibre mercadolivre mercadopago: mercadolibre.com mercadolivre.com.br mercadolibre.com.ar mercadolibre.com.mx
      mercadopago.com mercadopago.com.br
    allegro: allegro.pl
    olx: olx.com olx.pl olx.com.br olx.ua olx.in
    leboncoin: leboncoin.fr
    shopee: shopee.com shopee.sg shopee.co.id
    walmart: walmart.com walmart.ca
    airbnb: airbnb.com airbnb.co.uk
    steamcommunity steampowered: steampowered.com steamcommunity.com
    roblox: roblox.com
    runescape: runescape.com
    battlenet blizzard: battle.net blizzard.com
    epicgames fortnite: epicgames.com fortnite.com
    pubg: pubg.com pubgmobile.com
    chase: chase.com
    wellsfargo: wellsfargo.com
    bankofamerica bofa: bankofamerica.com bofa.com
    citibank: citi.com citibank.com
    capitalone: capitalone.com
    usbank: usbank.com
    usaa: usaa.com
    navyfederal: navyfederal.org
    americanexpress amex: americanexpress.com
    mastercard: mastercard.com mastercard.us
    schwab: schwab.com
    venmo: venmo.com
    intuit quickbooks: intuit.com
    hsbc: hsbc.com hsbc.co.uk hsbc.com.hk
    barclays: barclays.co.uk barclays.com
    lloydsbank lloyds: lloydsbank.com lloydsbank.co.uk lloyds.com
    natwest: natwest.com
    halifax: halifax.co.uk halifax-online.co.uk halifax.ca
    santander: santander.com santander.co.uk santander.com.br santander.com.mx bancosantander.es santanderbank.com
    revolut: revolut.com
    bbva: bbva.com bbva.es bbva.mx
    caixa caixabank: caixa.gov.br caixabank.es
    itau: itau.com.br
    bradesco: bradesco.com.br
    bancolombia: bancolombia.com
    scotiabank: scotiabank.com
    royalbank rbc: rbcroyalbank.com royalbank.com rbc.com
    cibc: cibc.com
    desjardins: desjardins.com
    interac: interac.ca
    commbank: commbank.com.au
    westpac: westpac.com.au westpac.co.nz
    sparkasse: sparkasse.de
    postbank: postbank.de
    commerzbank: commerzbank.de
    rabobank: rabobank.nl rabobank.com
    nordea: nordea.com nordea.fi nordea.se
    creditagricole: credit-agricole.fr credit-agricole.com
    societegenerale: societegenerale.fr societegenerale.com
    bnpparibas: bnpparibas.com bnpparibas.net mabanque.bnpparibas
    labanquepostale: labanquepostale.fr
    intesasanpaolo: intesasanpaolo.com
    posteitaliane postepay: poste.it posteitaliane.it
    sberbank: sberbank.ru
    smbc: smbc.co.jp smbc-card.com
    mufg: mufg.jp
    aeon: aeon.co.jp aeon.com aeon.co
    coinbase: coinbase.com
    binance: binance.com binance.us
    metamask: metamask.io
    trezor: trezor.io
    trustwallet: trustwallet.com
    walletconnect: walletconnect.com walletconnect.network
    myetherwallet: myetherwallet.com
    opensea: opensea.io
    uniswap: uniswap.org
    pancakeswap: pancakeswap.finance
    kucoin: kucoin.com
    dhl: dhl.com dhl.de
    fedex: fedex.com
    usps: usps.com
    royalmail: royalmail.com
    laposte: laposte.fr laposte.net
    correos: correos.es
    inpost: inpost.pl inpost.co.uk
    auspost: auspost.com.au
    canadapost: canadapost-postescanada.ca canadapost.ca
    att: att.com att.net
    verizon: verizon.com
    xfinity comcast: xfinity.com comcast.com comcast.net
    btinternet: bt.com btinternet.com
    vodafone: vodafone.com vodafone.co.uk vodafone.de
    docomo: docomo.ne.jp nttdocomo.co.jp
    irs: irs.gov
    hmrc: gov.uk hmrc.gov.uk
    impots: impots.gouv.fr
    ameli: ameli.fr
  `,
  sites: `
    wikipedia.org wikimedia.org wiktionary.org wikidata.org archive.org mozilla.org w3.org ietf.org rfc-editor.org
    stackoverflow.com stackexchange.com superuser.com serverfault.com askubuntu.com gitlab.com bitbucket.org
    atlassian.com npmjs.com pypi.org python.org nodejs.org apache.org kernel.org debian.org ubuntu.com redhat.com
    docker.com kubernetes.io cloudflare.com digitalocean.com heroku.com vercel.com netlify.com oracle.com ibm.com
    intel.com nvidia.com amd.com cisco.com dell.com hp.com lenovo.com samsung.com sony.com sap.com salesforce.com
    vmware.com jetbrains.com slack.com zoom.us zoom.com webex.com notion.so figma.com canva.com trello.com asana.com
    box.com evernote.com zoho.com hubspot.com mailchimp.com shopify.com stripe.com squareup.com wise.com klarna.com
    auth0.com duo.com 1password.com bitwarden.com lastpass.com proton.me fastmail.com gmx.net web.de namecheap.com
    openai.com chatgpt.com anthropic.com claude.ai huggingface.co kaggle.com virustotal.com mitre.org
    reddit.com pinterest.com quora.com twitch.tv vimeo.com soundcloud.com flickr.com imgur.com imdb.com ycombinator.com
    duckduckgo.com baidu.com qq.com weibo.com taobao.com jd.com bilibili.com zhihu.com naver.com yandex.ru yandex.com
    mail.ru vk.com etsy.com target.com bestbuy.com costco.com homedepot.com ikea.com nike.com zalando.de flipkart.com
    craigslist.org booking.com expedia.com tripadvisor.com uber.com lyft.com doordash.com yelp.com zillow.com
    indeed.com glassdoor.com delta.com united.com aa.com southwest.com lufthansa.com britishairways.com ryanair.com
    marriott.com hilton.com ups.com dpd.com t-mobile.com orange.fr telekom.de hulu.com disneyplus.com disney.com
    playstation.com nintendo.com ea.com espn.com weather.com nytimes.com washingtonpost.com wsj.com bloomberg.com
    reuters.com apnews.com cnn.com cnbc.com foxnews.com npr.org forbes.com ft.com economist.com theguardian.com
    bbc.com bbc.co.uk spiegel.de lemonde.fr elpais.com wired.com theverge.com techcrunch.com arstechnica.com
    nature.com science.org sciencedirect.com springer.com wiley.com ieee.org acm.org arxiv.org jstor.org
    researchgate.net coursera.org udemy.com khanacademy.org duolingo.com britannica.com webmd.com mayoclinic.org
    visa.com discover.com fidelity.com vanguard.com robinhood.com pnc.com td.com truist.com ally.com bmo.com
    ing.com ing.nl ing.de deutsche-bank.de ubs.com dbs.com anz.com nab.com.au nationwide.co.uk monzo.com n26.com
    hdfcbank.com icicibank.com bb.com.br nubank.com.br kraken.com ledger.com blockchain.com crypto.com adp.com
    europa.eu un.org who.int canada.ca service.gov.uk nhs.uk login.gov usa.gov ssa.gov nih.gov cdc.gov nasa.gov nist.gov
  `,
  publishers: `
    wordpress.com blogspot.com tumblr.com livejournal.com typepad.com substack.com medium.com ghost.io hashnode.dev
    over-blog.com hatenablog.com tistory.com fandom.com wikia.com wikidot.com readthedocs.io sourceforge.net
    sourceforge.io github.io gitlab.io codeberg.page neocities.org bandcamp.com itch.io deviantart.com tripod.com
  `,
  platforms: `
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
  `,
  developerPlatforms: "",
  shorteners: `
    bit.ly bitly.com j.mp tinyurl.com t.co goo.gl ow.ly is.gd v.gd buff.ly cutt.ly cutt.us rebrand.ly rb.gy t.ly s.id
    tiny.cc shorturl.at bit.do lnkd.in u.to x.co clck.ru qrco.de soo.gd adf.ly shorte.st bl.ink short.gy
  `,
  gateways: "",
  openPlaces: `
    sites.google.com docs.google.com drive.google.com script.google.com forms.google.com lookerstudio.google.com
    storage.cloud.google.com feedproxy.google.com forms.office.com forms.microsoft.com sway.office.com
    customervoice.microsoft.com onedrive.live.com express.adobe.com spark.adobe.com indd.adobe.com
    dropbox.com/s/ dropbox.com/scl/ dl.dropbox.com app.box.com/s/ evernote.com/shard/ canva.com/design/
    apps.facebook.com forms.zoho.com forms.yandex.ru docs.qq.com archive.org/download/ us.archive.org
    forms.cloud.microsoft sway.cloud.microsoft acrobat.adobe.com/id/ app.box.com/v/ notion.so figma.com/proto/
    cdn.discordapp.com/attachments/ github.com/user-attachments/files/ huggingface.co/spaces/ app.hubspot.com/documents/
    docs.zoom.us cloud.mail.ru/public/ disk.yandex.ru wetransfer.com/downloads/
  `,
  signInWords: `
    login log-in logon signin sign-in signon authen oauth passw credential account myacc webscr userid
    anmeld connexion identifi inlog acceso acesso accedi accesso cuenta compte konto
  `,
  lureWords: `
    verif validat confirm secur segur sicher sicur update upgrade unlock locked suspend restrict limited recover restore
    reactiv activat resolve resolution unusual alert notice notif urgent expire cancel protect safety appeal violation
    support helpdesk customer client service atualiz actualiz cadastr aggiorna bestaetig desbloq
    bank banc banq billing invoice payment payee refund rebate reward prize bonus giftcard giveaway claim airdrop wallet
    dapp token crypto parcel redeliver delivery tracking fatura factur rembours pagament promo
    webmail mailbox inbox quota voicemail docusign sharefile gdoc webapp cpanel roundcube zimbra
  `,
  cheapEndings: `
    tk ml ga cf gq xyz top icu cyou cfd sbs buzz click link live online site website space store shop fun club vip work
    rest bond monster quest lol pw cc ws su cn win bid loan men stream download review racing party trade date faith
    science cricket accountant support help info biz life world today cam bar beauty hair skin makeup mom autos boats
    homes ink fit surf casa uno host tech digital services email cloud zip mov xin ren wang ltd pro one run asia
  `,
};
