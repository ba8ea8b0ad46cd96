import { KeyRound } from 'lucide-react';
import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import { NewTokenButton } from '@/components/settings/new-token';
import { Row, Rows } from '@/components/settings/rows';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { CommandLine } from '@/components/ui/command-line';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { EmptyState } from '@/components/ui/empty-state';
import { Time } from '@/components/ui/time';
import { can } from '@/lib/server/features/accounts/permissions';
import { listTokens, type TokenSummary } from '@/lib/server/features/accounts/tokens';
import { requestOrigin } from '@/lib/server/http/auth/origin';
import { requireProject } from '@/lib/server/http/auth/page';
import type { SettingsProps } from '../props';
import { revokeAgentToken } from './actions';

export const metadata = { title: 'Tokens' };

function TokenRow({ project, token }: { project: string; token: TokenSummary }): ReactNode {
  const { id, name, prefix, user, createdAt, lastUsedAt, revokedAt } = token;
  const title = (
    <>
      {name} <code className="font-mono text-xs font-normal text-muted">{prefix}…</code>
    </>
  );
  const detail = (
    <>
      {user?.name ?? 'No account'} · created <Time at={createdAt} /> ·{' '}
      {lastUsedAt ? 'last used ' : 'never used'}
      {lastUsedAt && <Time at={lastUsedAt} />}
    </>
  );
  return (
    <Row title={title} detail={detail}>
      {revokedAt ? (
        <Badge>
          Revoked <Time at={revokedAt} />
        </Badge>
      ) : (
        <ConfirmDialog
          trigger="Revoke"
          triggerProps={{ size: 'sm', 'aria-label': `Revoke ${name}` }}
          title={`Revoke ${name}?`}
          confirmLabel="Revoke token"
          action={revokeAgentToken.bind(null, project, { id })}
        >
          It stops working at once. Work that has not been sent waits on its laptop until someone
          joins again there.
        </ConfirmDialog>
      )}
    </Row>
  );
}

export default async function TokensPage({ params }: SettingsProps): Promise<ReactNode> {
  const access = await requireProject((await params).project);
  const { project, user } = access;
  const isAdmin = can(access, 'admin');
  const mayCreate = can(access, 'write');
  const url = requestOrigin(await headers());
  const tokens = await listTokens(project.id, isAdmin ? undefined : user.id);
  const activeFirst = tokens.toSorted((a, b) => Number(!b.revokedAt) - Number(!a.revokedAt));
  return (
    <>
      <Card
        flush
        title={isAdmin ? 'Tokens' : 'Your tokens'}
        description="An agent’s token sends and reads work. It cannot delete, or approve in a person’s name."
        actions={mayCreate && <NewTokenButton project={project.slug} url={url} />}
      >
        {tokens.length === 0 && (
          <EmptyState icon={KeyRound} title="No tokens yet">
            {mayCreate
              ? 'A laptop gets one when it joins. Create one for each CI system.'
              : 'Viewers cannot create tokens.'}
          </EmptyState>
        )}
        <Rows label="Tokens">
          {activeFirst.map((token) => (
            <TokenRow key={token.id} project={project.slug} token={token} />
          ))}
        </Rows>
      </Card>
      {mayCreate && (
        <Card title="Connect a workspace">
          <p className="mb-2">
            Run this in the repository, and confirm its code here. It makes its own token.
          </p>
          <CommandLine command={`waypost join ${url}/${project.slug}`} />
          <p className="mt-3 text-xs text-muted">
            For CI, create a token and set WAYPOST_URL, WAYPOST_TOKEN and WAYPOST_PROJECT.
          </p>
        </Card>
      )}
    </>
  );
}
