/** The entries of a list that is written as text with white space between them. */
export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Words that ask for an account or press for action, in the languages most often met. Matched anywhere in a word. */
export const SIGN_IN_WORDS = words(`
  login log-in logon signin sign-in signon authen oauth passw credential account myacc webscr userid
  anmeld connexion identifi inlog acceso acesso accedi accesso cuenta compte konto
`);

export const PRESSURE_WORDS = words(`
  verif validat confirm secur segur sicher sicur update upgrade unlock locked suspend restrict limited recover restore
  reactiv activat resolve resolution unusual alert notice notif urgent expire cancel protect safety appeal violation
  support helpdesk customer client service atualiz actualiz cadastr aggiorna bestaetig desbloq
`);

export const MONEY_WORDS = words(`
  bank banc banq billing invoice payment payee refund rebate reward prize bonus giftcard giveaway claim airdrop wallet
  dapp token crypto parcel redeliver delivery tracking fatura factur rembours pagament promo
`);

export const MAILBOX_WORDS = words(`
  webmail mailbox inbox quota voicemail docusign sharefile gdoc webapp cpanel roundcube zimbra
`);

/** Endings that cost little or nothing and that registries' abuse reports name year after year. */
export const CHEAP_ENDINGS = new Set(
  words(`
    tk ml ga cf gq xyz top icu cyou cfd sbs buzz click link live online site website space store shop fun club vip work
    rest bond monster quest lol pw cc ws su cn win bid loan men stream download review racing party trade date faith
    science cricket accountant support help info biz life world today cam bar beauty hair skin makeup mom autos boats
    homes ink fit surf casa uno host tech digital services email cloud zip mov xin ren wang ltd pro one run asia
  `),
);

const VETTED_ENDING =
  /^(?:gov|mil|edu|int)$|(?:^|\.)(?:gov|mil|edu|ac|gob|gouv|go|govt|sch|k12|nhs)\.[a-z]{2}(?:\.us)?$/;

/** Whether only governments, armies or schools can register under an ending. */
export function isVetted(ending: string): boolean {
  return VETTED_ENDING.test(ending);
}
