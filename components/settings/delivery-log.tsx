import type { ReactNode } from 'react';
import { resendDelivery } from '@/app/[project]/settings/notifications/actions';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Status } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { plural } from '@/lib/domain/text';
import type { Project } from '@/lib/server/features/accounts/projects';
import {
  DELIVERY_LOG_DAYS,
  listDeliveries,
} from '@/lib/server/features/notifications/delivery-log';
import type { DeliverySummary } from '@/lib/server/features/notifications/delivery-log';
import { ActionButton } from './action-button';
import { KeepFresh } from './keep-fresh';
import { Pager } from './pager';
import { Row, Rows } from './rows';

function DeliveryStatus({ status, attempts, isHeld }: DeliverySummary): ReactNode {
  if (status === 'sent') return <Status status="completed" label="Delivered" />;
  if (status === 'failed') return <Status status="failed" />;
  if (isHeld) return <Status status="no_answer" label="Held" />;
  return attempts > 0 ? (
    <Status status="no_answer" label="Retrying" />
  ) : (
    <Status status="pending" label="Queued" />
  );
}

function DeliveryDetail(delivery: DeliverySummary): ReactNode {
  const { target, createdAt, attempts, httpStatus, error, nextAttemptAt, isHeld } = delivery;
  return (
    <>
      To {target} · <Time at={createdAt} />
      {attempts > 1 && ` · ${plural(attempts, 'attempt')}`}
      {httpStatus && ` · HTTP ${httpStatus}`}
      {(attempts > 0 || isHeld) && nextAttemptAt && (
        <>
          {isHeld ? ' · held until ' : ' · next at '}
          <Time at={nextAttemptAt} format="datetime" />
        </>
      )}
      {error && <p className="text-danger">{error}</p>}
    </>
  );
}

const isImminent = ({ nextAttemptAt }: DeliverySummary): boolean =>
  nextAttemptAt !== undefined && Date.parse(nextAttemptAt) < Date.now() + 60_000;

export async function DeliveryLog({
  project,
  before,
}: {
  project: Project;
  before?: number;
}): Promise<ReactNode> {
  const { deliveries, next } = await listDeliveries(project.id, before);
  const page = `/${project.slug}/settings/notifications`;
  return (
    <Card flush title="Delivery log" description={`The last ${DELIVERY_LOG_DAYS} days.`}>
      {deliveries.some(isImminent) && <KeepFresh everyMs={1500} />}
      {deliveries.length === 0 && <p className="p-4 text-muted">Nothing has been sent yet.</p>}
      <Rows label="Deliveries">
        {deliveries.map((delivery) => (
          <Row
            key={delivery.id}
            title={
              <Link href={`/${project.slug}${delivery.path}`} className="hover:underline">
                {delivery.summary}{' '}
                <span className="font-normal text-muted">· {delivery.title}</span>
              </Link>
            }
            detail={<DeliveryDetail {...delivery} />}
          >
            <DeliveryStatus {...delivery} />
            {(delivery.error || delivery.isHeld) && (
              <ActionButton action={resendDelivery.bind(null, project.slug, { id: delivery.id })}>
                Retry now
              </ActionButton>
            )}
          </Row>
        ))}
      </Rows>
      <Pager
        newest={before ? page : undefined}
        older={next ? `${page}?before=${next}` : undefined}
      />
    </Card>
  );
}
