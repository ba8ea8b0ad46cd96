'use client';

import type { ReactNode } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';
import { DialogButton, type Trigger } from './dialog-button';
import { ErrorNotice } from './notice';
import { useAction, type ActionOutcome } from './use-action';
import { useOnce } from './use-once';

interface ConfirmDialogProps extends Trigger {
  title: string;
  confirmLabel: string;
  danger?: boolean;
  /** The dialog closes when it succeeds, and shows its error when it does not. Pass `key` on. */
  action: (key: string) => Promise<ActionOutcome>;
  onDone?: () => void;
  /** What will happen, and whether it can be undone. */
  children: ReactNode;
}

export function ConfirmDialog({
  trigger,
  triggerProps,
  ...question
}: ConfirmDialogProps): ReactNode {
  return (
    <DialogButton trigger={trigger} triggerProps={triggerProps}>
      {(close) => <Question {...question} onClose={close} />}
    </DialogButton>
  );
}

/** The dialog alone, open while it is rendered. It starts on Cancel, so no stray key confirms. */
export function Question({
  title,
  confirmLabel,
  danger = true,
  action,
  onDone,
  onClose,
  children,
}: Omit<ConfirmDialogProps, 'trigger' | 'triggerProps'> & { onClose: () => void }): ReactNode {
  const once = useOnce();
  const { run, pending, error } = useAction(() => once(action), {
    onSuccess() {
      onClose();
      onDone?.();
    },
  });
  return (
    <Dialog label={title} onClose={onClose}>
      <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
      <div className="mt-1.5 text-muted">{children}</div>
      <ErrorNotice error={error} className="mt-3" />
      <div className="mt-5 flex justify-end gap-2">
        <Button data-autofocus onClick={onClose}>
          Cancel
        </Button>
        <Button variant={danger ? 'danger' : 'primary'} pending={pending} onClick={() => run()}>
          {confirmLabel}
        </Button>
      </div>
    </Dialog>
  );
}
