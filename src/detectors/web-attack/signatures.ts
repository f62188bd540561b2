export const TECHNIQUES = {
  sql: "SQL injection",
  script: "cross-site scripting",
  command: "command injection",
  file: "path traversal",
  code: "code injection",
  query: "NoSQL, LDAP or XPath injection",
  entity: "XML entity injection",
  request: "request forgery",
  probe: "a probe for injection",
} as const;
export type Technique = keyof typeof TECHNIQUES;

/** A piece of some language that attacks are written in. No signature is a verdict: the model weighs them together. */
export interface Signature {
  /** Its feature's name, which begins with its technique's. */
  readonly name: string;
  readonly technique: Technique;
  /** From 1, for what ordinary text often holds, to 3. Their sums let the model weigh signatures that it seldom saw. */
  readonly weight: number;
  readonly words: string;
  /** A value with none of these characters cannot match. */
  readonly needs: string;
  /** For text in lower case. Every repetition is bounded or unambiguous, so that no value takes long. */
  readonly pattern: RegExp;
}

function signature(
  name: `${Technique}_${string}`,
  weight: number,
  needs: string,
  words: string,
  ...patterns: string[]
): Signature {
  const technique = name.split("_")[0] as Technique;
  return { name, technique, weight, needs, words, pattern: new RegExp(patterns.join("|")) };
}

const r = String.raw;
const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

const TICK = "`";
const GAP = r`[\s(]{1,20}`;
const SPACES = r`\s{0,20}`;
const LOGIC = r`(?:\b(?:or|and|xor|where|having|when|rlike)(?![a-z_])|\|\||&&)[\s(]{0,20}(?:not[\s(]{1,8})?`;
const COMPARES = r`[\s)]{0,8}(?:=|<>|!=|<=?|>=?|r?like\b|between\b|in\s?\(|is\b)[\s(]{0,8}`;
const CALL = r`\s{0,4}[(${TICK}]`;
/** Where a shell starts another command. */
const THEN = r`(?:[;|&\n${TICK}]|\$\()[\s({]{0,8}(?:/[a-z/]{0,12}bin/)?`;
const ENDS = r`(?=$|[\s;|&<>${TICK})'"#,+]|\$\{?ifs)`;
/** Commands whose names are not words. */
const COMMANDS =
  anyOf(`whoami uname ifconfig ipconfig netstat nslookup wget curl tftp nc ncat netcat bash sh zsh busybox
  chmod powershell cmd(?:\\.exe)? certutil systeminfo tasklist passwd printenv mkfifo telnet python[23]? perl base64`);
const WORDS = anyOf(
  "id ls cat dir echo ping sleep pwd env set ps rm cd type net ver touch kill expr true head tail find",
);
const DIALOG = anyOf("alert prompt confirm");
const GLOBAL = anyOf("window self top parent frames this globalthis document");

export const SIGNATURES: readonly Signature[] = [
  signature("sql_union", 3, " (", "UNION SELECT", r`union${GAP}(?:(?:all|distinct)${GAP})?select(?![a-z])`),
  signature(
    "sql_breakout",
    2,
    "'\")",
    "a quote or bracket that ends the value, with SQL after it",
    r`^[^'"(]{0,100}(?:['"]|\d\))[\s)]{0,12}(?:(?:or|and|xor|union|having|rlike|where|procedure|waitfor|in boolean mode|(?:order|group)\s+by|as \w+ where)(?![a-z])|\|\||&&|[+,]\s?\(|--|#\s*$|/\*)`,
  ),
  signature(
    "sql_constants",
    3,
    "=<> ",
    "a condition that compares constants",
    r`${LOGIC}(?:-?\d[\w.*+-]{0,20}|'[^']{0,20}'|"[^"]{0,20}")${COMPARES}(?:[-\d'"(]|select|[a-z_.]{2,40}\()`,
    r`['"]\s?(?:or|and|\|\|)\s{0,4}(?:true|\d{1,9})\s{0,4}(?:--|#|;|/\*|limit)`,
    r`^\w{0,20}['"]\s?=\s?['"]\w{0,20}$`,
  ),
  signature("sql_condition", 1, "=<>(", "a condition", r`${LOGIC}[\w.@]{1,40}(?:\s?\(|${COMPARES}[\d'"(])`),
  signature(
    "sql_open_quote",
    1,
    "'\"",
    "a last quote that is left open",
    r`(?:=|like|\|\||\+)[\s(]{0,4}['"][\w%]{0,12}$`,
  ),
  signature(
    "sql_comment",
    1,
    "-#*",
    "a comment that cuts off the rest",
    r`[\w'")\s;](?:--(?:[\s+][\w-]{0,8})?|#\s?\d?|/\*)$`,
  ),
  signature("sql_subquery", 2, "(", "a subquery", r`\(${SPACES}select[\s(*]`),
  signature(
    "sql_select",
    1,
    " (",
    "SELECT",
    r`\bselect[\s(*][^;]{0,200}?\bfrom\b`,
    r`\bselect\s+(?:null|\d+|case|@@\w+|\w+\()`,
  ),
  signature(
    "sql_stacked",
    2,
    ";",
    "a second statement",
    r`;${SPACES}(?:select[\s(]|insert\s+into|update\s+\w+\s+set|delete\s+from|(?:drop|create|alter|truncate)\s+(?:table|database|user|function|or)|exec(?:ute)?[\s(]|declare\s|waitfor\s|shutdown\b|begin\s|call\s+\w+\(|copy\s.{1,80}program|iif\()`,
  ),
  signature(
    "sql_delay",
    3,
    "( ",
    "a call that makes the database wait",
    r`\b(?:pg_)?sleep\s?\(\s?[\d(]`,
    r`benchmark\s?\(\d`,
    r`waitfor\s+(?:delay|time)\b`,
    r`(?:receive_message|randomblob|generate_series|regexp_substring)\(`,
  ),
  signature(
    "sql_prying",
    3,
    "(_@ ",
    "a function that reads the database's secrets or files",
    r`\b(?:extractvalue|updatexml|load_file|xmltype|gtid_subset|json_keys|make_set|pg_read_file|pg_ls_dir|sqlite_version|group_concat|db_name|is_srvrolemember|openrowset)\s?\(`,
    r`\b(?:xp_(?:cmdshell|dirtree|regread)|sp_(?:oacreate|configure|executesql)|utl_(?:inaddr|http)|ctxsys|dbms_\w+\.|into\s+(?:out|dump)file)`,
    r`@@(?:version|datadir|hostname|servername)`,
    r`[\s(,=](?:version|database|user|current_user|schema)\(\)`,
  ),
  signature(
    "sql_catalogue",
    3,
    "_. ",
    "the database's own tables",
    r`\b(?:information_schema|sys(?:objects|users|columns|databases|ibm)|pg_(?:catalog|shadow|user|database|tables)|sqlite_master|all_(?:tables|users|tab_columns)|mysql\.(?:user|db)|msysaccessobjects)\b`,
    r`(?:rdb|v)\$(?:database|fields|version|instance)`,
    r`from\s+dual\b`,
  ),
  signature(
    "sql_function",
    1,
    "(",
    "SQL functions",
    r`\b(?:cha?r|concat(?:_ws)?|cast|convert|substr(?:ing)?|ascii|elt|ifnull|unhex|md5|floor|ord|mid|to_char)\s?\(`,
    r`case\s+when\b`,
  ),
  signature(
    "sql_column_count",
    2,
    " ",
    "a test of how many columns there are",
    r`\b(?:order|group)\s+by\s+\d`,
    r`null,\s?null,\s?null`,
  ),

  signature("script_tag", 3, "<", "a script element", r`</?(?:\w{1,10}:)?script(?![a-z])`),
  signature(
    "script_handler",
    3,
    "=",
    "an event handler",
    r`(?:<[a-z][^>]{0,300}?[\s/"']|^[^<'"]{0,60}['"][^<>]{0,200}?[\s/"']|^[^<'"]{0,60}['"]|^\w{0,20}\s)on(?!ly|line|ce\b|e\b)[a-z]{3,30}\s{0,4}=`,
  ),
  signature(
    "script_url",
    2,
    ":",
    "a URL that runs a script",
    r`(?:j\s?a\s?v\s?a|vb|live)\s?s\s?c\s?r\s?i\s?p\s?t\s?:(?!\s?(?:void|;|$|false|['"]|[a-z]+(?: [a-z]|$)))`,
    r`data:\s?(?:text/(?:html|javascript)|application/x?-?javascript|,)`,
  ),
  signature(
    "script_element",
    2,
    "<",
    "an element that loads or runs something",
    r`<(?:i?frame|frameset|object|embed|applet|svg|math|base|meta|link|style|form|isindex|marquee|body|video|audio|details|animate|param|layer|bgsound|xss|x)[\s/>]`,
  ),
  signature("script_markup", 1, "<", "markup", r`<[a-z]{1,12}[\s/][^<>]{0,200}?=`),
  signature(
    "script_breakout",
    2,
    "<'\"",
    "an end to the attribute, element or string around the value",
    r`^[^<'"]{0,40}(?:['"]\s?/?>|-->|</(?:title|textarea|style|noscript|script)>)\s?<`,
    r`^[^'"]{0,40}['"][)}\]]{0,4}\s?[;+*/-]\s?[\w.]{2,30}[(${TICK}[]`,
  ),
  signature(
    "script_dialog",
    3,
    "(`)",
    "a call that shows a dialog",
    r`(?<![a-z_-])${DIALOG}(?:\)|\?\.|\.call|\.apply)?[(${TICK}]`,
    r`[[(=,]${DIALOG}[\]),;]`,
  ),
  signature(
    "script_lookup",
    3,
    "[",
    "a global that is looked up by a computed name",
    r`\b${GLOBAL}\s?\[\s?(?:['"/(${TICK}+]|\d+\.\.|atob)`,
    r`\[['"]constructor['"]\]`,
  ),
  signature(
    "script_browser",
    2,
    ".(",
    "the browser's cookies, address or evaluator",
    r`document\s?\.\s?(?:cookie|domain|write|location)`,
    r`\b(?:eval|atob|settimeout|setinterval|fromcharcode|execscript|expression|import|fetch)${CALL}`,
    r`\.constructor\s?[.(]`,
    r`\.innerhtml\s?=`,
  ),
  signature("script_symbols", 3, "[", "a script written in brackets alone", r`[!+]\[\][\])+]{1,3}[[\]()!+{}]{6}`),

  signature(
    "command_chained",
    3,
    ";|&\n`$",
    "a second command",
    THEN + COMMANDS + ENDS,
    r`${THEN}(?:ping\s+-?[\w]|sleep\s+\d|cat\s+[/.]|ls\s+[-/]|rm\s+-|cd\s+/|net\s+user|dir\s+c:|echo\s+\w)`,
  ),
  signature(
    "command_word",
    2,
    ";|&\n`$",
    "a separator and a command's name",
    r`^[^;|&\n]{0,40}[;|&]?${THEN}${WORDS}\s?(?:$|[;|&${TICK})#'"\n])`,
  ),
  signature(
    "command_call",
    2,
    " ",
    "a command with its arguments",
    r`\b(?:(?:wget|curl)\s+(?:-\w+\s+){0,4}['"]?(?:https?:|ftp:|\d+\.)|(?:ba)?sh\s+-[ci]\b|nc\s+-\w|chmod\s+(?:\+x|[0-7]{3})|rm\s+-rf|ping\s+-[cni]\s|uname\s+-a|cat\s+/\w|ls\s+-l|cmd(?:\.exe)?\s+/c|powershell(?:\.exe)?\s+-|touch\s+/)`,
    r`^/c\s+dir\b`,
  ),
  signature(
    "command_shell",
    2,
    "/$>",
    "a shell's paths or variables",
    r`/bin/(?:(?:ba|z|da)?sh|cat|ls|id|env|nc|sleep|ping)\b(?![./-])`,
    r`\$\{?ifs\b`,
    r`/dev/(?:tcp|udp)/`,
    r`>\s?/(?:tmp|var|dev)/`,
    r`\b2>&1`,
  ),
  signature(
    "command_embedded",
    3,
    "{#",
    "a command in a function's definition or a server-side include",
    r`^\s?\(\s?\)\s?\{.{0,40};`,
    r`<!--\s?#\s?(?:exec|include|echo|printenv)`,
  ),

  signature("file_parent", 1, "/\\", "a step to the parent folder", r`(?:^|[/\\=])\.\.;?[/\\]`),
  signature(
    "file_climb",
    2,
    "/\\",
    "several steps to parent folders",
    r`(?:\.{2,4};?[/\\]{1,4}(?:\.[/\\]){0,2}){3}`,
    r`/\.\.;/`,
  ),
  signature(
    "file_system",
    3,
    "/\\",
    "one of the system's own files",
    r`\betc[/\\]{1,4}(?:\.[/\\]){0,4}(?:passwd|shadow|hosts|group|issue|services|crontab|php\.ini|my\.cnf)(?![\w.-]{2})`,
    r`proc/(?:self/|version|cpuinfo|\d+/)`,
    r`\b(?:boot|win|system)\.ini\b`,
    r`\b(?:windows|winnt)[/\\]{1,4}system32`,
    r`[/\\]web-inf[/\\]{1,2}web\.xml`,
    r`(?:root|home/\w+|\.\.|~)/\.(?:ssh|aws|bash_history)`,
    r`^/var/log/`,
  ),
  signature(
    "file_wrapper",
    2,
    ":",
    "a scheme that reads local files",
    r`\b(?:php|phar|expect|zip|glob|netdoc|compress\.zlib)://`,
    r`\bfile:[/\\]{1,4}(?:etc|proc|usr|var|root|dev|c:[/\\](?:win|boot))`,
  ),
  signature("file_cut", 2, "\0", "a null byte that cuts the name short", r`^(?!https?:)[ -~]{3,300}\0[\w.]{0,8}$`),

  signature(
    "code_lookup",
    3,
    "{",
    "a look-up for a logger to run",
    r`\$\{(?:jndi|env|sys|java|lower|upper|date|ctx|script|url):`,
    r`\$\{[^{}]{0,20}:-.{1,8}\}.{0,8}\$\{`,
    r`\$\{[^{}]{0,8}\$\{`,
  ),
  signature(
    "code_template",
    3,
    "{%",
    "an expression for a template to work out",
    r`(?:[$#%*@{]\{|<%=)[\s(]{0,4}['"]?\d{1,12}['"]?\s?[*+-]\s?['"]?\d`,
    r`(?:[$#%*]\{|\{[{%])[^{}]{0,200}?(?:__\w+__|\.(?:getclass|exec|popen|forname)\b|@java|#\w+\s?[=[.]|\bt\(|_self\.|\bconfig\.items|\b(?:print|system|exec)\s?\()`,
    r`\{\d{1,9}\*\d{1,9}\}`,
    r`<#assign`,
    r`#set\s?\(\$`,
  ),
  signature(
    "code_java",
    3,
    ".#_",
    "Java's classes for running programs",
    r`java\.lang\.(?:runtime|processbuilder|class|system|thread)\b(?!\.run)`,
    r`getruntime\s?\(`,
    r`_memberaccess|\bognl\.|opensymphony\.xwork|class\.(?:module\.)?classloader|scriptenginemanager|freemarker\.template\.utility`,
    r`jdbcrowsetimpl|templatesimpl|java\.beans\.(?:xmldecoder|eventhandler)|javax\.naming\.|commons\.collections4?\.functors|jndiloginmodule`,
  ),
  signature(
    "code_php",
    3,
    "<(_\\",
    "PHP code",
    r`<\?(?:php|=)`,
    r`\$_(?:get|post|request|server|cookie|files)\s?\[`,
    r`\b(?:phpinfo|shell_exec|passthru|proc_open|base64_decode|file_(?:put|get)_contents|var_dump|print_r)\s?\(`,
    r`allow_url_include|auto_prepend_file|call_user_func|\\think\\|\b(?:print|echo|die|exit)[\s(]{1,3}(?:md5|int|0x)`,
  ),
  signature(
    "code_run",
    2,
    "(",
    "a call that runs a program",
    r`(?<![a-z_ ])(?:system|exec|popen|assert|execsync|execute)\(\s?[$'"${TICK}a-z]`,
    r`__(?:import|class|globals|subclasses|builtins)__`,
    r`require\s?\(?['"](?:child_process|os|fs)['"]`,
    r`process\.mainmodule|response\.write\(`,
  ),
  signature(
    "code_object",
    2,
    ":_\xac",
    "a serialised object or a prototype",
    r`\bo:\d{1,3}:"[\w\\]+":\d+:\{`,
    r`^\xac\xed\0\x05`,
    r`__proto__["\][.]`,
    r`constructor[[.]prototype`,
    r`!!python/`,
    r`_\$\$nd_func`,
  ),

  signature(
    "query_operator",
    2,
    "$",
    "a database operator in place of a value",
    r`\[\$(?:ne|gt|regex|where|nin|exists)\]`,
    r`\$where['"]?\s?:`,
    r`\bthis\.\w+\.match\(`,
  ),
  signature(
    "query_filter",
    3,
    "(]",
    "an end to the filter around the value",
    r`^[^(]{0,40}\)\s?\([|&]?\(?\w{1,20}=`,
    r`^\*\(\|\(`,
    r`['"]\]\s?\|\s?//`,
    r`\bcount\(/(?:child::|\*|/)`,
    r`['"] or (?:name|position)\(\)`,
  ),
  signature(
    "probe_marker",
    3,
    "'\"`<",
    "a marker on both sides of a quote or bracket",
    r`^([a-z\d]{5,12})(?:['"${TICK}]|<[^\s\w]{0,3}>)\1`,
  ),
  signature(
    "probe_quotes",
    3,
    "'",
    "both kinds of quote, with nothing to quote",
    r`^(?:[a-z]{0,12}|-?\d{1,6})\\?(?:'[a-z\\]?"|"[a-z\\]?')(?:[a-z]?[^\s\w]){0,10}$`,
  ),
  signature(
    "entity_external",
    3,
    "<",
    "an entity that loads a file or an address",
    r`<!entity\s[^>]{0,100}?(?:system|public)\s`,
    r`<!doctype\s[^>[]{0,60}\[\s{0,20}<!`,
    r`<xi:include\s`,
  ),
  signature(
    "request_internal",
    3,
    ":",
    "an address that only the server can reach",
    r`//(?:169\.254\.169\.254|metadata\.google\.internal|100\.100\.100\.200)/`,
    r`\b(?:gopher|dict)://(?:127\.|localhost|0)`,
  ),
  signature(
    "request_header",
    3,
    "\n",
    "a line break and a header",
    r`^[^\n]{0,100}\n\s?(?:set-cookie|location|content-(?:type|length))\s?:[^\n]{1,100}(?:$|\n\r?\n)`,
  ),
];
