/** Owners beyond those of the first lists. Their domains pass as well known, so none may be a guess. */
export const BRANDS = `
  ekinet: eki-net.com
  jreast viewcard viewsnet mobilesuica: jreast.co.jp viewsnet.jp mobilesuica.com
  westjr jrodekake: westjr.co.jp jr-odekake.net
  smartex: smart-ex.jp expy.jp
  etcmeisai meisai: etc-meisai.jp
  vpass: smbc-card.com vpass.ne.jp smbc.co.jp
  smtb: smtb.jp
  mizuho mizuhobank: mizuhobank.co.jp mizuho-fg.co.jp mizuhogroup.com
  resona resonabank: resonabank.co.jp resona-gr.co.jp
  yucho japanpost: japanpost.jp
  jabank: jabank.jp jabank.org
  aeonbank aeoncard: aeon.co.jp aeonbank.co.jp
  jcb myjcb: jcb.co.jp jcb.jp global.jcb
  saison saisoncard: saisoncard.co.jp
  epos eposcard: eposcard.co.jp
  orico: orico.co.jp
  aplus: aplus.co.jp
  jaccs: jaccs.co.jp
  nicos: mufg.jp
  uccard: uccard.co.jp
  tscubic: tscubic.com
  lifecard: lifecard.co.jp
  pocketcard: pocketcard.co.jp
  micard: micard.co.jp
  paypay: paypay.ne.jp paypay-bank.co.jp paypay-card.co.jp
  paidy: paidy.com
  famipay: family.co.jp
  jibunbank: jibunbank.co.jp
  sonybank moneykit: sonybank.jp moneykit.net
  sevenbank: sevenbank.co.jp
  aozorabank: aozorabank.co.jp
  sbisec netbk: sbisec.co.jp netbk.co.jp
  nomura: nomura.co.jp nomura.com
  monex: monex.co.jp
  daiwa: daiwa.jp daiwa.com
  matsui: matsui.co.jp
  aiful: aiful.co.jp
  bitflyer: bitflyer.com
  coincheck: coincheck.com
  kuronekoyamato kuroneko yamato: kuronekoyamato.co.jp
  sagawa: sagawa-exp.co.jp
  softbank: softbank.jp
  kddi aupay: kddi.com au.com auone.jp
  biglobe: biglobe.co.jp
  nhk nhkplus: nhk.or.jp nhk.jp
  tepco: tepco.co.jp
  tokyogas: tokyo-gas.co.jp
  mynumber mynaportal: myna.go.jp
  yodobashi: yodobashi.com
  biccamera: biccamera.com
  nintendo: nintendo.com nintendo.co.jp nintendo.net

  nubank: nubank.com.br
  bancodobrasil: bb.com.br
  bancointer: bancointer.com.br inter.co
  sicredi: sicredi.com.br
  sicoob: sicoob.com.br
  banrisul: banrisul.com.br
  btgpactual: btgpactual.com
  pagseguro pagbank: pagbank.com.br pagseguro.com.br
  picpay: picpay.com
  serasa: serasa.com.br serasaexperian.com.br
  correios: correios.com.br
  magalu magazineluiza: magazineluiza.com.br magalu.com
  americanas: americanas.com.br
  casasbahia: casasbahia.com.br
  livelo: livelo.com.br
  receitafederal govbr: gov.br
  banorte: banorte.com
  banamex: banamex.com
  davivienda: davivienda.com
  bancoestado: bancoestado.cl
  interbank: interbank.pe
  viabcp: viabcp.com
  pichincha: pichincha.com

  ups: ups.com
  dpd: dpd.com dpd.co.uk dpd.de dpd.fr
  gls: gls-group.com gls-group.eu
  evri myhermes: evri.com myhermes.de
  postnl: postnl.nl
  bpost: bpost.be
  postnord: postnord.com postnord.se postnord.dk postnord.no
  swisspost: post.ch swisspost.ch
  deutschepost: deutschepost.de
  chronopost: chronopost.fr
  colissimo: laposte.fr
  mondialrelay: mondialrelay.fr
  anpost: anpost.com
  nzpost: nzpost.co.nz
  singpost: singpost.com
  indiapost: indiapost.gov.in
  emiratespost: emiratespost.ae
  pocztapolska: poczta-polska.pl
  ceskaposta: ceskaposta.cz
  aramex: aramex.com
  purolator: purolator.com
  estafeta: estafeta.com

  ezpass: e-zpassiag.com e-zpassny.com ezpassnj.com ezpassva.com ezpassmd.com driveezmd.com paturnpike.com
  ezdrive ezdrivema: ezdrivema.com
  sunpass: sunpass.com
  fastrak bayareafastrak: bayareafastrak.org
  thetollroads: thetollroads.com
  txtag: txtag.org
  ntta: ntta.org
  peachpass: peachpass.com mypeachpass.com
  illinoistollway getipass: illinoistollway.com getipass.com
  ncquickpass: ncquickpass.com
  mygoodtogo: mygoodtogo.com
  linkt: linkt.com.au
  telepass: telepass.com
  autopass: autopass.no
  semparar: semparar.com.br

  ledger ledgerlive: ledger.com
  exodus: exodus.com
  phantom: phantom.app phantom.com
  imtoken: token.im
  tokenpocket: tokenpocket.pro
  safepal: safepal.com
  tangem: tangem.com
  atomicwallet: atomicwallet.io
  electrum: electrum.org
  solflare: solflare.com
  keplr: keplr.app
  kraken: kraken.com
  uphold: uphold.com
  ndax: ndax.io
  netcoins: netcoins.com netcoins.ca
  shakepay: shakepay.com
  coinsquare: coinsquare.com
  coinspot: coinspot.com.au
  blockfi: blockfi.com
  itrustcapital: itrustcapital.com
  bitvavo: bitvavo.com
  bitpanda: bitpanda.com
  bitstamp: bitstamp.net
  bitfinex: bitfinex.com
  bitmart: bitmart.com
  bitget: bitget.com
  bybit: bybit.com
  okx: okx.com
  mexc: mexc.com
  huobi: htx.com huobi.com
  cryptocom: crypto.com
  moonpay: moonpay.com
  etherscan: etherscan.io
  robinhood: robinhood.com
  cashapp: cash.app
  zelle: zelle.com zellepay.com
  payoneer: payoneer.com
  westernunion: westernunion.com
  klarna: klarna.com
  alipay: alipay.com
  gcash: gcash.com
  paytm: paytm.com
  twint: twint.ch

  truist: truist.com
  tdbank: td.com tdbank.com
  citizensbank: citizensbank.com
  keybank: key.com
  volksbank: vr.de
  deutschebank: deutsche-bank.de db.com
  comdirect: comdirect.de
  raiffeisen: raiffeisen.at raiffeisen.ch
  postfinance: postfinance.ch
  abnamro: abnamro.nl abnamro.com
  belfius: belfius.be
  unicredit: unicredit.it
  creditmutuel: creditmutuel.fr
  caisseepargne: caisse-epargne.fr
  boursorama boursobank: boursorama.com boursobank.com
  bankinter: bankinter.com
  swedbank: swedbank.se swedbank.com
  mbank: mbank.pl
  ipko pkobp: pkobp.pl ipko.pl
  maybank: maybank.com maybank2u.com.my
  hdfcbank: hdfcbank.com
  icicibank: icicibank.com
  mygov: my.gov.au
  antai: antai.gouv.fr

  allegrolokalnie: allegrolokalnie.pl
  vinted: vinted.com vinted.fr vinted.de vinted.co.uk vinted.pl
  kleinanzeigen: kleinanzeigen.de
  wallapop: wallapop.com
  lazada: lazada.com
  costco: costco.com
  disneyplus: disneyplus.com
  playstation: playstation.com
  garena freefire: garena.com
  wechat: wechat.com qq.com
  naver: naver.com
  ionos: ionos.com ionos.de ionos.fr ionos.co.uk
  swisscom: swisscom.ch
  telstra bigpond: telstra.com.au telstra.com
  tmobile: t-mobile.com
  telekom: telekom.de telekom.com
  norton: norton.com
  mcafee: mcafee.com
`;
