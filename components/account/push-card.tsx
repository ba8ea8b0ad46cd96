import type { ReactNode } from 'react';
import { removeOwnDevice, testOwnDevice } from '@/app/account/actions';
import { ActionButton } from '@/components/settings/action-button';
import { KeepFresh } from '@/components/settings/keep-fresh';
import { Row, Rows } from '@/components/settings/rows';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Time } from '@/components/ui/time';
import { listDevices, pushTopicsOf } from '@/lib/server/features/notifications/devices';
import type { Device, Holder } from '@/lib/server/features/notifications/devices';
import { vapidKeys } from '@/lib/server/features/notifications/vapid';
import { PushTopics } from './push-topics';
import { TurnOnPush } from './turn-on-push';

const LAST = { sent: 'last message sent', pending: 'message queued', failed: 'message failed' };

function DeviceRow({ id, name, isThis, addedAt, needsSignIn, last }: Device): ReactNode {
  const detail = (
    <>
      Added <Time at={addedAt} />
      {last && (
        <>
          {` · ${LAST[last.status]} `}
          <Time at={last.at} />
        </>
      )}
      {last?.problem && <p className="text-danger">{last.problem}</p>}
      {needsSignIn && <p>Its sign-in has run out. Until the next, messages leave out all words.</p>}
    </>
  );
  const title = (
    <>
      {name}
      {isThis && <Badge tone="accent">This device</Badge>}
    </>
  );
  return (
    <Row title={title} detail={detail}>
      <ActionButton action={testOwnDevice.bind(null, { id })} label={`Send test to ${name}`}>
        Send test
      </ActionButton>
      <ActionButton action={removeOwnDevice.bind(null, { id })} label={`Remove ${name}`}>
        Remove
      </ActionButton>
    </Row>
  );
}

export async function PushCard({ holder }: { holder: Holder }): Promise<ReactNode> {
  const [devices, topics, { publicKey }] = await Promise.all([
    listDevices(holder),
    pushTopicsOf(holder.userId),
    vapidKeys(),
  ]);
  return (
    <Card
      flush
      id="notifications"
      title="Notifications"
      description="A push message when an agent waits for something that you can answer, in any of your projects."
    >
      {devices.some(({ last }) => last?.status === 'pending' && !last.problem) && (
        <KeepFresh everyMs={1500} />
      )}
      <TurnOnPush publicKey={publicKey} isListed={devices.some(({ isThis }) => isThis)} />
      {devices.length > 0 && (
        <div className="border-b">
          <Rows label="Devices">
            {devices.map((device) => (
              <DeviceRow key={device.id} {...device} />
            ))}
          </Rows>
        </div>
      )}
      <div className="p-4">
        <PushTopics chosen={topics} />
      </div>
    </Card>
  );
}
