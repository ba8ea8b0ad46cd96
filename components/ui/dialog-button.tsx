'use client';

import { usePathname } from 'next/navigation';
import { createContext, Fragment, use, useCallback, useEffect, useId } from 'react';
import { useLayoutEffect, useState, type ReactNode } from 'react';
import { Button, type ButtonLook } from './button';

interface Shown {
  dialog: ReactNode;
  /** The page that it belongs to. */
  path: string;
}

type Show = (id: string, shown: Shown | undefined) => void;
const HostContext = createContext<Show | undefined>(undefined);

/** Holds the open dialogs outside the page, so that each outlives the row that opened it. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<[string, Shown][]>([]);
  const path = usePathname();
  const show: Show = useCallback((id, shown) => {
    setOpen((all) => {
      const others = all.filter(([each]) => each !== id);
      return shown ? [...others, [id, shown]] : others;
    });
  }, []);
  useEffect(() => setOpen((all) => all.filter(([, shown]) => shown.path === path)), [path]);
  return (
    <HostContext value={show}>
      {children}
      {open.map(([id, { dialog }]) => (
        <Fragment key={id}>{dialog}</Fragment>
      ))}
    </HostContext>
  );
}

export interface Trigger {
  /** What the button that opens the dialog shows. */
  trigger: ReactNode;
  triggerProps?: ButtonLook & { 'aria-label'?: string; disabled?: boolean };
}

export function DialogButton({
  trigger,
  triggerProps,
  children,
}: Trigger & { children: (close: () => void) => ReactNode }): ReactNode {
  const show = use(HostContext);
  if (!show) throw new Error('This belongs inside the AppShell.');
  const id = useId();
  const path = usePathname();
  const [openOn, setOpenOn] = useState<string>();
  useLayoutEffect(() => {
    if (openOn !== path) return setOpenOn(undefined);
    const close = (): void => {
      setOpenOn(undefined);
      show(id, undefined);
    };
    show(id, { dialog: children(close), path });
  }, [openOn, path, show, id, children]);
  return (
    <Button {...triggerProps} onClick={() => setOpenOn(path)}>
      {trigger}
    </Button>
  );
}
