import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';

export interface View {
  label: ReactNode;
  href: string;
  current: boolean;
}

/** A list's quick views, side by side. Each is a link, so each has an address. */
export function Views({ label, views }: { label: string; views: View[] }): ReactNode {
  return (
    <nav aria-label={label} className="segments">
      {views.map((view, index) => (
        <Link
          key={index}
          href={view.href}
          scroll={false}
          aria-current={view.current ? 'page' : undefined}
          className={clsx('segment', view.current && 'segment-current')}
        >
          {view.label}
        </Link>
      ))}
    </nav>
  );
}
