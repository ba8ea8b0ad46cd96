import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { HIT_KINDS, hitHref, hitLabel, type Hit } from './hits';
import { Marked } from './marked';

export function HitList({
  project,
  hits,
  query,
}: {
  project: string;
  hits: Hit[];
  query: string;
}): ReactNode {
  return (
    <ul aria-label="Results" className="divide-y">
      {hits.map((hit, index) => {
        const { icon: Icon } = HIT_KINDS[hit.kind];
        return (
          <li key={index} className="relative flex gap-3 px-4 py-2.5 hover:bg-subtle">
            <Icon className="mt-0.5 size-4 shrink-0 text-muted" strokeWidth={1.75} />
            <div className="min-w-0 flex-1">
              <Link href={hitHref(project, hit)} className="row-link block truncate font-medium">
                <Marked text={hit.title} query={query} />
              </Link>
              <p className="line-clamp-2 text-xs text-muted wrap-anywhere">
                {hitLabel(hit)}
                {hit.snippet && hit.snippet !== hit.title && (
                  <>
                    {' · '}
                    <Marked text={hit.snippet} query={query} />
                  </>
                )}
              </p>
            </div>
            <Time at={hit.at} className="text-xs leading-5 whitespace-nowrap text-muted" />
          </li>
        );
      })}
    </ul>
  );
}
