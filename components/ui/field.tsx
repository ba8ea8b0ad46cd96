import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { cloneElement, useId, type ComponentProps, type ReactElement, type ReactNode } from 'react';

// iOS zooms in on a focused field whose text is under 16px.
const CONTROL =
  'w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-sm text-ink shadow-card ' +
  'focus-visible:-outline-offset-1 disabled:opacity-60 aria-invalid:border-danger pointer-coarse:text-[16px]';

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One `Input`, `Textarea` or `Select`. */
  children: ReactElement<ComponentProps<'input'>>;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const remark = error ?? hint;
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1.5', className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {cloneElement(children, {
        id,
        'aria-describedby': remark ? `${id}-remark` : undefined,
        'aria-invalid': error ? true : undefined,
      })}
      {remark && (
        <p id={`${id}-remark`} className={clsx('text-xs', error ? 'text-danger' : 'text-muted')}>
          {remark}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <input
      className={clsx(CONTROL, 'h-8 pointer-coarse:h-10', className)}
      data-saved={props.type === 'number' ? props.defaultValue : undefined}
      {...props}
    />
  );
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  return <textarea rows={3} className={clsx(CONTROL, 'block py-1.5', className)} {...props} />;
}

/** As high as a button beside it, until its text needs more lines. */
export function GrowingTextarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  const look =
    'field-sizing-content max-h-40 min-h-8 flex-1 resize-none py-[5px] pointer-coarse:min-h-10 pointer-coarse:py-2';
  return <Textarea rows={1} className={clsx(look, className)} {...props} />;
}

/** `className` goes to the box around it, so use it for width. */
export function Select({ className, ...props }: ComponentProps<'select'>): ReactNode {
  return (
    <span className={clsx('relative block min-w-0', className)}>
      <select
        className={clsx(CONTROL, 'h-8 appearance-none truncate pr-7 pointer-coarse:h-10')}
        data-saved={props.defaultValue}
        {...props}
      />
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-muted" />
    </span>
  );
}

export function Checkbox({
  label,
  hint,
  className,
  ...props
}: ComponentProps<'input'> & { label: ReactNode; hint?: ReactNode }): ReactNode {
  return (
    <label className={clsx('flex items-start gap-2', className)}>
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent-solid" {...props} />
      <span>
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}
