import clsx from 'clsx';
import { LoaderCircle } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from './link';

const VARIANTS = {
  primary: 'border-transparent bg-accent-solid text-white shadow-card hover:brightness-95',
  secondary: 'border-line-strong bg-surface text-ink shadow-card hover:bg-subtle',
  ghost: 'border-transparent text-muted hover:bg-hover hover:text-ink',
  danger: 'border-transparent bg-danger-solid text-white shadow-card hover:brightness-95',
};

const SIZES = {
  sm: 'h-7 gap-1.5 px-2 text-xs pointer-coarse:h-10',
  md: 'h-8 gap-1.5 px-3 text-sm pointer-coarse:h-10',
  /** For an icon alone. Give it an `aria-label`. */
  icon: 'size-7 pointer-coarse:size-10',
};

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

/** For an element that should look like a button, such as a download link. */
export function buttonClass({ variant = 'secondary', size = 'md', className }: ButtonLook): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center rounded-md border font-medium whitespace-nowrap',
    'disabled:pointer-events-none disabled:opacity-50 [&_svg]:size-3.5 [&_svg]:shrink-0',
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

export function Button({
  variant,
  size,
  className,
  pending = false,
  disabled,
  children,
  ...props
}: ComponentProps<'button'> & ButtonLook & { pending?: boolean }): ReactNode {
  return (
    <button
      type="button"
      className={buttonClass({ variant, size, className })}
      disabled={disabled || pending}
      aria-busy={pending || undefined}
      {...props}
    >
      {pending && <LoaderCircle className="animate-spin" />}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant,
  size,
  className,
  ...props
}: ComponentProps<typeof Link> & ButtonLook): ReactNode {
  return <Link className={buttonClass({ variant, size, className })} {...props} />;
}
