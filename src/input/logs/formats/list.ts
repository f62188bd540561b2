import type { JsonFormat, TableFormat, TextFormat } from "../log-format.ts";
import { ACCESS_JSON } from "./access-json.ts";
import { ACCESS_LOG } from "./access-log.ts";
import { ARGUS } from "./argus.ts";
import { EVE } from "./eve.ts";
import { JOURNAL, SYSLOG } from "./syslog.ts";
import { ZEEK_CONN } from "./zeek-conn.ts";
import { zeekJson } from "./zeek-json.ts";
import { ZEEK_DNS, ZEEK_HTTP, ZEEK_SSH, ZEEK_SSL } from "./zeek-messages.ts";

const ZEEK: readonly TableFormat[] = [ZEEK_CONN, ZEEK_DNS, ZEEK_SSL, ZEEK_HTTP, ZEEK_SSH];

export const TABLE_FORMATS: readonly TableFormat[] = [...ZEEK, ARGUS];
export const JSON_FORMATS: readonly JsonFormat[] = [...ZEEK.map(zeekJson), EVE, JOURNAL, ACCESS_JSON];
/** Syslog goes first, since a user name in it can look like the rest of an access log's line. */
export const TEXT_FORMATS: readonly TextFormat[] = [SYSLOG, ACCESS_LOG];
