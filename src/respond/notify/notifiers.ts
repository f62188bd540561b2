import type { RunOptions } from "../../core/run-options.ts";
import { checkKindNames } from "../blocking/rules.ts";
import type { ReportSink } from "../report.ts";
import { type NotifySettings, webhooksOf } from "./settings.ts";

/** The webhooks and the syslog server that the settings name. */
export async function openNotifiers(
  settings: NotifySettings & { model?: string },
  run: RunOptions,
): Promise<ReportSink[]> {
  const { syslog, notifyKinds: kinds, notifySeverity: severity, model } = settings;
  const webhooks = webhooksOf(settings);
  checkKindNames([...new Set([kinds ?? [], ...webhooks.map((webhook) => webhook.kinds ?? [])].flat())], model, run);
  const sinks: ReportSink[] = [];
  for (const webhook of webhooks) sinks.push(new (await import("./webhook.ts")).Webhook(webhook, run));
  if (syslog !== undefined) sinks.push(new (await import("./syslog.ts")).Syslog({ ...settings, kinds, severity }, run));
  return sinks;
}
