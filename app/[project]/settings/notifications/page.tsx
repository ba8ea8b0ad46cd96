import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from '@/components/settings/action-button';
import { DeliveryLog } from '@/components/settings/delivery-log';
import { Row, Rows } from '@/components/settings/rows';
import { AddTargetButton, EditTargetButton } from '@/components/settings/target-editor';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { EmptyState } from '@/components/ui/empty-state';
import { Time } from '@/components/ui/time';
import { can } from '@/lib/server/features/accounts/permissions';
import { deliveryIdSchema } from '@/lib/server/features/notifications/delivery-log';
import { listTargets, type TargetSummary } from '@/lib/server/features/notifications/targets';
import { TOPICS } from '@/lib/server/features/notifications/topics';
import { requireProject } from '@/lib/server/http/auth/page';
import type { SettingsProps } from '../props';
import {
  editNotificationTarget,
  removeNotificationTarget,
  testNotificationTarget,
} from './actions';

export const metadata = { title: 'Notifications' };

function TargetControls({
  project,
  target,
}: {
  project: string;
  target: TargetSummary;
}): ReactNode {
  const { id, name, enabled } = target;
  return (
    <>
      {enabled && (
        <ActionButton action={testNotificationTarget.bind(null, project, { id })}>
          Send test
        </ActionButton>
      )}
      <ActionButton action={editNotificationTarget.bind(null, project, { id, enabled: !enabled })}>
        {enabled ? 'Pause' : 'Resume'}
      </ActionButton>
      <EditTargetButton project={project} target={target} />
      <ConfirmDialog
        trigger="Remove"
        triggerProps={{ size: 'sm' }}
        title={`Remove ${name}?`}
        confirmLabel="Remove target"
        action={removeNotificationTarget.bind(null, project, { id })}
      >
        Its queued messages and its delivery log go with it.
      </ConfirmDialog>
    </>
  );
}

export default async function NotificationsPage({
  params,
  searchParams,
}: SettingsProps & { searchParams: Promise<{ before?: unknown }> }): Promise<ReactNode> {
  const access = await requireProject((await params).project);
  const { project } = access;
  const isAdmin = can(access, 'admin');
  const targets = await listTargets(project.id);
  const before = deliveryIdSchema.safeParse(Number((await searchParams).before)).data;
  return (
    <>
      <Card
        flush
        title="Targets"
        description="Where the team hears that something needs a person."
        actions={isAdmin && <AddTargetButton project={project.slug} />}
      >
        {targets.length === 0 && (
          <EmptyState icon={Bell} title="No targets yet">
            {isAdmin ? 'Add' : 'An admin can add'} a Slack channel, or a signed webhook for your own
            tools.
          </EmptyState>
        )}
        <Rows label="Targets">
          {targets.map((target) => (
            <Row
              key={target.id}
              title={
                <>
                  {target.name}
                  <Badge>{target.kind === 'slack' ? 'Slack' : 'Webhook'}</Badge>
                  {!target.enabled && <Badge tone="warning">Paused</Badge>}
                </>
              }
              detail={
                <>
                  {[target.host, ...target.topics.map((topic) => TOPICS[topic].label)].join(' · ')}
                  {target.enabled && target.heldUntil && (
                    <p className="text-warning">
                      Its receiver asked for a pause. Messages are held until{' '}
                      <Time at={target.heldUntil} format="datetime" />.
                    </p>
                  )}
                </>
              }
            >
              {isAdmin && <TargetControls project={project.slug} target={target} />}
            </Row>
          ))}
        </Rows>
      </Card>
      {isAdmin && targets.length > 0 && <DeliveryLog project={project} before={before} />}
    </>
  );
}
