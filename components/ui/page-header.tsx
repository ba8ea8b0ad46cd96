import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link';

const WIDTHS = { narrow: 'max-w-3xl', normal: 'max-w-6xl', full: '' };

/** A page's margins and the gaps between its parts. The layout provides `main`. */
export function Page({
  width = 'normal',
  children,
}: {
  width?: keyof typeof WIDTHS;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      className={clsx(
        'mx-auto flex w-full flex-col gap-5 px-4 py-5 md:px-8 md:py-7',
        WIDTHS[width],
      )}
    >
      {children}
    </div>
  );
}

interface PageHeaderProps {
  /** Becomes the page's `h1`. */
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** They are small enough to stand beside the crumbs on a phone, which saves a row. */
  hasFewActions?: boolean;
  /** The pages above this one. */
  crumbs?: { label: string; href?: string }[];
}

export function PageHeader(props: PageHeaderProps): ReactNode {
  const { title, description, actions, hasFewActions, crumbs } = props;
  return (
    <div className="relative flex flex-col gap-1.5">
      {crumbs && (
        <nav
          aria-label="Breadcrumb"
          className={clsx(
            'flex items-center gap-1 text-xs text-muted',
            hasFewActions && 'max-sm:mb-1 max-sm:pr-48',
          )}
        >
          {crumbs.map(({ label, href }, index) => (
            <span key={index} className="flex min-w-0 items-center gap-1">
              {index > 0 && <ChevronRight className="size-3 shrink-0" />}
              {href ? (
                <Link href={href} className="truncate hover:text-ink">
                  {label}
                </Link>
              ) : (
                <span className="truncate">{label}</span>
              )}
            </span>
          ))}
        </nav>
      )}
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-2">
        <h1 className="min-w-0 flex-auto sm:basis-48 text-xl font-semibold tracking-tight wrap-anywhere">
          {title}
        </h1>
        {actions && (
          <div
            className={clsx(
              'flex flex-wrap items-center gap-2',
              hasFewActions && '-top-3 right-0 max-sm:absolute',
            )}
          >
            {actions}
          </div>
        )}
      </div>
      {description && <div className="text-muted">{description}</div>}
    </div>
  );
}
