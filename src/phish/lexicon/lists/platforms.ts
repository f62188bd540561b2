const BLOGSPOT_ENDINGS = `
  ae al am ba be bg ca ch cl co.at co.id co.il co.ke co.nz co.uk co.za com.ar com.au com.br com.by com.co com.cy com.ee
  com.eg com.es com.mt com.ng com.tr com.uy cz de dk fi fr gr hk hr hu ie in is it jp kr li lt lu md mk mx my nl no pe pt
  qa ro rs ru se sg si sk sn tw ug
`;

export const PUBLISHERS = BLOGSPOT_ENDINGS.replace(/\S+/g, "blogspot.$&");

/** Site builders, hosting companies' default names, object stores, and then dynamic DNS. */
export const PLATFORMS = `
  teachable.com odoo.com myclickfunnels.com systeme.io hubspotpagebuilder.com hs-sites.com unbouncepages.com ck.page
  m-pages.com mailchimpsites.com peraichi.com mssg.me multiscreensite.com webadorsite.com powerappsportals.com
  serv00.net temporary.site mytemp.website kinsta.cloud wpengine.com myftpupload.com cloudwaysapps.com sg-host.com
  nxcli.io mybluehostin.me wuaze.com 42web.io unaux.com free.nf great-site.net x10.mx xsrv.jp nazwa.pl free.fr
  contaboserver.net koyeb.app edgeone.app cprapid.com
  b-cdn.net filesusr.com aliyuncs.com myqcloud.com myhuaweicloud.com contabostorage.com arweave.net
  nip.io sslip.io work.gd run.place linkpc.net publicvm.com ddo.jp chickenkiller.com crabdance.com strangled.net
  ignorelist.com twilightparadox.com mooo.com onedumb.com jungleheart.com yourtrap.com wikaba.com longmusic.com
  mrbasic.com instanthq.com dumb1.com zzux.com otzo.com fartit.com vizvaz.com itemdb.com dns04.com dns05.com
  serveuser.com jetos.com x24hr.com ourhobby.com myddns.com lflinkup.com 25u.com ocry.com dynssl.com dnset.com
  dynamic-dns.net ddns.ms ddns.us ddns.info ns01.info got-game.org rebatesrule.net
`;

export const DEVELOPER_PLATFORMS = `
  github.io gitlab.io vercel.app pages.dev netlify.app onrender.com web.app firebaseapp.com surge.sh herokuapp.com
  glitch.me replit.app fly.dev
`;

export const SHORTENERS = "goo.su ln.run me-qr.com q-r.to flowcode.com linktr.ee dub.sh amzn.to t.cn surl.li";

/** Mail filters, and then the services that count a newsletter's clicks. */
export const GATEWAYS = `
  urldefense.com proofpoint.com mimecast.com mimecastprotect.com cudasvc.com sophos.com trendmicro.com
  sendgrid.net list-manage.com mandrillapp.com awstrack.me hubspotlinks.com rs6.net mjt.lu klclick.com klclick1.com
  klclick3.com sendibt2.com sendibt3.com exct.net pstmrk.it createsend1.com convertkit-mail.com mlsend.com
`;

export const OPEN_PLACES = "blog.naver.com form.naver.com";
