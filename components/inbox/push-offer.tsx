'use client';

import { useEffect, useState, type ReactNode } from 'react';
import { OBSTACLES, pushState, type PushState } from '@/components/account/this-browser';
import { TurnOnButton } from '@/components/account/turn-on-push';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

const DECLINED = 'waypost push declined';

/** Only where it can work, and only until the person says no. Their account's page always has it. */
export function PushOffer({ publicKey }: { publicKey: string }): ReactNode {
  const [state, setState] = useState<PushState>();
  useEffect(() => {
    const read = async (): Promise<PushState | undefined> =>
      localStorage.getItem(DECLINED) ? undefined : pushState();
    read().then(setState, () => undefined);
  }, []);
  if (state !== 'subscribed' && state !== 'unsubscribed' && state !== 'install') return null;
  const decline = (): void => {
    setState(undefined);
    localStorage.setItem(DECLINED, 'yes');
  };
  const { message, hint } = OBSTACLES.install;
  return (
    <Notice
      tone="accent"
      title="Get a notification when an agent waits for you"
      action={
        <div className="flex flex-wrap items-center gap-2">
          {state !== 'install' && <TurnOnButton publicKey={publicKey} />}
          <Button variant="ghost" onClick={decline}>
            No, thanks
          </Button>
        </div>
      }
    >
      {state === 'install' && `${message} ${hint}`}
    </Notice>
  );
}
