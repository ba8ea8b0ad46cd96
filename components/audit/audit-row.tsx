import type { ReactNode } from 'react';
import { Badge, type Tone } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { AUDIT_CATEGORIES, type AuditCategory } from '@/lib/server/features/audit/actions';
import type { AuditEntry } from '@/lib/server/features/audit/entries';

const TONES: Partial<Record<AuditCategory, Tone>> = {
  decision: 'accent',
  bypass: 'warning',
  deletion: 'danger',
};

function credential({ via, email, tokenName }: AuditEntry): string {
  if (via === 'operator') return 'on the server';
  if (via === 'web') return email ?? 'in the browser';
  if (tokenName === undefined) return 'with a deleted token';
  return `with the token ${tokenName}${email ? ` of ${email}` : ''}`;
}

export function AuditRow({ project, entry }: { project: string; entry: AuditEntry }): ReactNode {
  const { category, summary, subject, stream } = entry;
  const hasPage = subject && subject !== 'lesson' && category !== 'deletion';
  return (
    <li className="grid grid-cols-[auto_1fr] items-baseline gap-x-4 gap-y-1 px-4 py-2.5 sm:grid-cols-[4.5rem_1fr_auto]">
      <Badge tone={TONES[category]} className="justify-self-start">
        {AUDIT_CATEGORIES[category]}
      </Badge>
      <div className="min-w-0 wrap-anywhere max-sm:order-last max-sm:col-span-2">
        {hasPage ? (
          <Link href={`/${project}/${subject}s/${stream}`} className="link">
            {summary}
          </Link>
        ) : (
          summary
        )}
        <p className="text-xs text-muted">
          <span className="font-medium text-ink">{entry.actorName}</span> · {credential(entry)}
        </p>
      </div>
      <Time
        at={entry.at}
        format="datetime"
        className="justify-self-end text-xs whitespace-nowrap text-muted"
      />
    </li>
  );
}
