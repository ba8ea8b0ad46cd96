'use client';

import { BellRing } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { addThisDevice } from '@/app/account/actions';
import { Button } from '@/components/ui/button';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { useAction, type ActionOutcome } from '@/components/ui/use-action';
import { deviceName, OBSTACLES, pushState, subscribe, type PushState } from './this-browser';

function useTurnOn(publicKey: string): ReturnType<typeof useAction<[], ActionOutcome>> {
  return useAction(async (): Promise<ActionOutcome> => {
    const subscription = await subscribe(publicKey);
    if ('message' in subscription) return { ok: false, error: subscription };
    return addThisDevice({ name: deviceName(), subscription });
  });
}

export function TurnOnButton({ publicKey }: { publicKey: string }): ReactNode {
  const { run, pending, error } = useTurnOn(publicKey);
  return (
    <>
      <Button variant="primary" pending={pending} onClick={() => run()}>
        {!pending && <BellRing />} Turn on for this device
      </Button>
      <ErrorNotice error={error} className="order-last w-full" />
    </>
  );
}

/** The way to get messages on this device, or why there is none. Nothing once it gets them. */
export function TurnOnPush({
  publicKey,
  isListed,
}: {
  publicKey: string;
  /** The server has a device for this browser. */
  isListed: boolean;
}): ReactNode {
  const [state, setState] = useState<PushState>();
  const { run, pending, error } = useTurnOn(publicKey);
  // The permission is changed elsewhere, so it is read again whenever the person comes back.
  useEffect(() => {
    const read = (): void => void pushState().then(setState, () => setState('unsupported'));
    read();
    document.addEventListener('visibilitychange', read);
    return () => document.removeEventListener('visibilitychange', read);
  }, [pending]);

  if (!state || (state === 'subscribed' && isListed)) return null;
  if (state !== 'subscribed' && state !== 'unsubscribed') {
    const { message, hint } = OBSTACLES[state];
    return (
      <div className="border-b p-4">
        <Notice tone={state === 'install' ? 'accent' : 'warning'} role="status" title={message}>
          {hint}
        </Notice>
      </div>
    );
  }
  return (
    <div className="flex flex-col items-start gap-3 border-b p-4">
      {isListed && !pending && (
        <p className="text-muted">This browser has dropped its subscription.</p>
      )}
      <Button variant="primary" pending={pending} onClick={() => run()}>
        {!pending && <BellRing />} Turn on for this device
      </Button>
      <ErrorNotice error={error === OBSTACLES.denied ? undefined : error} className="w-full" />
    </div>
  );
}
