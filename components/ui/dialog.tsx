'use client';

import clsx from 'clsx';
import { useEffect, useRef, type ReactNode } from 'react';

interface DialogProps {
  /** Its accessible name. Show a heading among the children. */
  label: string;
  onClose: () => void;
  /** Replaces the usual width and padding. */
  className?: string;
  children: ReactNode;
}

/**
 * A modal that is open while it is rendered. The browser traps focus and handles Escape. A click
 * outside leaves it open once something was typed, and with `data-shown-once` in it so does Escape.
 */
export function Dialog({
  label,
  onClose,
  className = 'max-w-md p-5',
  children,
}: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const isTypedIn = (): boolean => Boolean(ref.current?.querySelector('form[data-edited]'));
  const holdsSecret = (): boolean => Boolean(ref.current?.querySelector('[data-shown-once]'));
  useEffect(() => {
    const opener = document.activeElement;
    ref.current?.showModal();
    // React's `autoFocus` comes too early: the dialog is not open yet.
    ref.current?.querySelector<HTMLElement>('[data-autofocus]')?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={label}
      onClose={onClose}
      onKeyDown={(event) => {
        if (event.key === 'Escape' && holdsSecret()) event.preventDefault();
      }}
      onMouseDown={(event) => {
        const { left, right, top, bottom } = event.currentTarget.getBoundingClientRect();
        const { clientX: x, clientY: y } = event;
        const outside = x < left || x > right || y < top || y > bottom;
        if (!outside || event.target !== event.currentTarget) return;
        if (isTypedIn() || holdsSecret()) event.preventDefault();
        else onClose();
      }}
      className={clsx(
        'mx-auto mt-[12dvh] max-h-[80dvh] w-[calc(100%-2rem)] rounded-xl border bg-surface text-left text-sm font-normal whitespace-normal text-ink shadow-overlay backdrop:bg-black/45',
        className,
      )}
    >
      {children}
    </dialog>
  );
}
