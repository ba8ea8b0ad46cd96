import type { ReactNode } from 'react';
import { ActionButton } from '@/components/settings/action-button';
import { GuardEditor } from '@/components/settings/guard-editor';
import { GuardPatterns } from '@/components/settings/guard-patterns';
import { GuardTrial } from '@/components/settings/guard-trial';
import { Row, Rows } from '@/components/settings/rows';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Link } from '@/components/ui/link';
import { ruleOfGuard } from '@/lib/domain/approval-rules';
import { READY_SETS } from '@/lib/domain/guards/ready-sets';
import { WAYS_ROUND } from '@/lib/domain/guards/ways-round';
import { describeRule } from '@/lib/server/features/accounts/approval-rules';
import { listMembers } from '@/lib/server/features/accounts/members';
import { can } from '@/lib/server/features/accounts/permissions';
import { requireProject } from '@/lib/server/http/auth/page';
import type { SettingsProps } from '../props';
import { removeGuard, saveGuard } from './actions';

export const metadata = { title: 'Guards' };

export default async function GuardsPage({ params }: SettingsProps): Promise<ReactNode> {
  const access = await requireProject((await params).project);
  const { id, slug, guards, rules } = access.project;
  const isAdmin = can(access, 'admin');
  const members = await listMembers(id);
  const ruleOf = (name: string): string =>
    describeRule(ruleOfGuard(rules, name), members).join(' · ');
  const offered = READY_SETS.filter((set) => !guards.some(({ name }) => name === set.guard.name));

  return (
    <>
      <Card
        flush
        title="Guards"
        description="An agent’s call that meets one waits for a yes."
        actions={isAdmin && <GuardEditor project={slug} />}
      >
        {guards.length === 0 && (
          <p className="px-4 py-3 text-muted">
            None yet. Those in a waypost.config.json still hold.
          </p>
        )}
        <Rows label="Guards">
          {guards.map((guard) => (
            <Row
              key={guard.name}
              title={guard.name}
              detail={
                <>
                  {ruleOf(guard.name)}
                  <GuardPatterns guard={guard} />
                </>
              }
            >
              {isAdmin && <GuardEditor project={slug} guard={guard} />}
              {isAdmin && (
                <ConfirmDialog
                  trigger="Remove"
                  triggerProps={{ size: 'sm', 'aria-label': `Remove ${guard.name}` }}
                  title={`Remove the guard ${guard.name}?`}
                  confirmLabel="Remove guard"
                  action={removeGuard.bind(null, slug, { before: guard })}
                >
                  Agents’ calls that meet no other guard then go ahead unasked. One that is waiting
                  already still needs its answer.
                </ConfirmDialog>
              )}
            </Row>
          ))}
          {guards.length > 0 && (
            <Row
              title={
                <>
                  {WAYS_ROUND.name} <Badge>Built in</Badge>
                </>
              }
              detail={
                <>
                  {ruleOf(WAYS_ROUND.name)}
                  <p className="mt-1">
                    An agent’s ways round a guard: approving, answering, leaving the project, and
                    edits to guards or hooks.
                  </p>
                </>
              }
            />
          )}
        </Rows>
      </Card>
      {isAdmin && guards.length > 0 && (
        <GuardTrial project={slug} version={JSON.stringify(guards)} />
      )}
      {isAdmin && offered.length > 0 && (
        <Card flush title="Ready sets" description="Each becomes a guard that you can edit.">
          <Rows label="Ready sets">
            {offered.map(({ title, guard }) => (
              <Row key={guard.name} title={title} detail={<GuardPatterns guard={guard} />}>
                <ActionButton
                  label={`Add: ${title}`}
                  action={saveGuard.bind(null, slug, { after: guard })}
                >
                  Add
                </ActionButton>
              </Row>
            ))}
          </Rows>
        </Card>
      )}
      <p className="text-muted">
        A{' '}
        <Link className="link" href={`/${slug}/settings/approvals`}>
          rule
        </Link>{' '}
        under a guard’s name says who may allow its calls. These guards hold on every linked
        machine, beside those in waypost.config.json. A guard reads the call that an agent makes,
        and not what a script does once it runs.
      </p>
    </>
  );
}
