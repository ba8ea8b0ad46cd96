'use client';

import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { Dialog } from '@/components/ui/dialog';
import { DialogButton, type Trigger } from '@/components/ui/dialog-button';
import { Form, type FormProps } from './form';

interface OpenFormProps<I, T> extends Omit<FormProps<I, T>, 'onDone' | 'onCancel' | 'layout'> {
  title: string;
  /** What takes the form's place after a success. Without anything, the dialog closes. */
  result?: (value: T) => ReactNode;
}

function OpenForm<I, T>(props: OpenFormProps<I, T> & { onClose: () => void }): ReactNode {
  const { title, result, onClose, ...form } = props;
  const [shown, setShown] = useState<ReactNode>();
  const finish = (value: T): void => {
    const next = result?.(value);
    if (next) setShown(next);
    else onClose();
  };
  return (
    <Dialog label={title} onClose={onClose} className="max-w-lg p-5">
      <h2 className="mb-4 text-base font-semibold wrap-anywhere">{title}</h2>
      {shown ? (
        <div className="flex flex-col gap-4">
          {shown}
          <Button variant="primary" className="self-end" autoFocus onClick={onClose}>
            Done
          </Button>
        </div>
      ) : (
        <Form {...form} onDone={finish} onCancel={onClose} />
      )}
    </Dialog>
  );
}

/** Escape keeps the draft for the next time, and Cancel discards it. */
export function FormDialog<I, T>(props: OpenFormProps<I, T> & Trigger): ReactNode {
  const { trigger, triggerProps, ...form } = props;
  return (
    <DialogButton trigger={trigger} triggerProps={triggerProps}>
      {(close) => <OpenForm {...form} onClose={close} />}
    </DialogButton>
  );
}

/** A secret that the server cannot show again. */
export function ShownOnce({
  label,
  secret,
  children,
}: {
  label: string;
  secret: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div data-shown-once className="flex flex-col gap-1.5">
      <p className="font-medium">{label}</p>
      <div className="flex items-center gap-2 rounded-md border bg-subtle py-1.5 pr-1 pl-2.5">
        <output
          aria-label={label}
          className="min-w-0 flex-1 font-mono text-xs break-all select-all"
        >
          {secret}
        </output>
        <CopyButton text={secret} label={`Copy the ${label.toLowerCase()}`} />
      </div>
      <p className="text-xs text-muted">{children} It is shown only now.</p>
    </div>
  );
}
