import { type AllowEntry, liesIn } from "../../project/config/allow.js";
import { dependencyOf } from "../../project/sites.js";
import type { Allowed } from "../results/allowed.js";
import type { Finding } from "../results/check-report.js";
import type { Fault } from "../results/fault.js";

function matches(entry: AllowEntry, finding: Pick<Finding, "kind" | "site" | "package">): boolean {
  if (entry.kind !== finding.kind) return false;
  if (entry.file !== undefined) return finding.site !== null && liesIn(finding.site, entry.file);
  return entry.package === undefined || entry.package === finding.package;
}

/** Whether a fault is a warning that `allow` accepts, and so needs neither shrinking nor a recording. */
export function isAllowed({ kind, severity, site }: Fault, allow: readonly AllowEntry[] = []): boolean {
  const place = { kind, site: site?.site ?? null, package: (site && dependencyOf(site)) ?? undefined };
  return severity === "warning" && allow.some((entry) => matches(entry, place));
}

/** A report's `findings` and `allowed`. A warning that several entries match is listed under each. */
export function applyAllow(
  findings: Finding[],
  allow: readonly AllowEntry[] = [],
): { findings: Finding[]; allowed?: Allowed[] } {
  if (allow.length === 0) return { findings };
  const accepted = new Set<Finding>();
  const allowed = allow.map((entry): Allowed => {
    const matched = findings.filter((finding) => matches(entry, finding));
    const warnings = matched.filter(({ severity }) => severity === "warning");
    for (const warning of warnings) accepted.add(warning);
    return {
      kind: entry.kind,
      file: entry.file ?? null,
      package: entry.package ?? null,
      reason: entry.reason,
      warnings: warnings.map(({ site, source, field, count }) => ({ site, source, field, count })),
      errors: matched.length - warnings.length,
    };
  });
  return { findings: findings.filter((finding) => !accepted.has(finding)), allowed };
}
