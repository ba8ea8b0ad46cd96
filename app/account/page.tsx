import type { ReactNode } from 'react';
import { PushCard } from '@/components/account/push-card';
import { Form } from '@/components/forms/form';
import { ActionButton } from '@/components/settings/action-button';
import { AccountHint, NameField, NewPasswordField } from '@/components/settings/auth-parts';
import { DeleteAccountCard } from '@/components/settings/delete-cards';
import { Row, Rows } from '@/components/settings/rows';
import { AppShell } from '@/components/shell/app-shell';
import { buttonClass } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field, Input } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import { formerName } from '@/lib/domain/identity';
import { plural } from '@/lib/domain/text';
import { hasPassword } from '@/lib/server/features/accounts/credentials';
import { hasIdentity } from '@/lib/server/features/accounts/identities';
import { signInProblem } from '@/lib/server/features/accounts/problems';
import { countSessions } from '@/lib/server/features/accounts/sessions';
import { whyAccountStays } from '@/lib/server/features/leaving/account';
import { thisBrowser } from '@/lib/server/http/auth/cookies';
import { providerName } from '@/lib/server/http/auth/oidc';
import { requireUser } from '@/lib/server/http/auth/page';
import { queryValue, type QueryProps } from '../(auth)/query';
import { disconnectProvider, savePassword, saveProfile, signOutElsewhere } from './actions';

export const metadata = { title: 'Your account' };

async function WaysIn({ userId }: { userId: string }): Promise<ReactNode> {
  const provider = providerName();
  const isConnected = await hasIdentity(userId);
  const others = (await countSessions(userId)) - 1;
  return (
    <Rows label="Sign-in">
      {provider && (
        <Row
          title={`Sign in with ${provider}`}
          detail={isConnected ? 'Connected.' : 'Not connected.'}
        >
          {isConnected ? (
            <ActionButton action={disconnectProvider.bind(null, {})}>Disconnect</ActionButton>
          ) : (
            <a
              href="/api/auth/oidc/start?connect&next=/account"
              className={buttonClass({ size: 'sm' })}
            >
              Connect
            </a>
          )}
        </Row>
      )}
      <Row
        title="Browsers"
        detail={`Signed in here${others > 0 ? `, and in ${plural(others, 'other browser')}` : ' only'}.`}
      >
        {others > 0 && (
          <ActionButton action={signOutElsewhere.bind(null, {})}>Sign out the others</ActionButton>
        )}
      </Row>
    </Rows>
  );
}

export default async function AccountPage(props: QueryProps): Promise<ReactNode> {
  const user = await requireUser();
  const isChange = await hasPassword(user.id);
  return (
    <AppShell user={user}>
      <Page width="narrow">
        <PageHeader title="Your account" description={user.email} />
        <ErrorNotice error={signInProblem(await queryValue(props, 'problem'))} />
        <Card
          title="Profile"
          description="Your team sees this name on your decisions and comments."
        >
          <div className="max-w-sm">
            <Form name="profile" action={saveProfile} submitLabel="Save name" doneLabel="Saved">
              <NameField value={user.name} />
            </Form>
          </div>
        </Card>
        <PushCard holder={await thisBrowser(user)} />
        <Card title="Password" description="A new password signs out your other browsers.">
          <div className="max-w-sm">
            <Form
              name="password"
              action={savePassword}
              submitLabel={isChange ? 'Change password' : 'Set password'}
              doneLabel="Password saved"
              adds
            >
              <AccountHint email={user.email} />
              {isChange && (
                <Field label="Current password">
                  <Input name="current" type="password" autoComplete="current-password" required />
                </Field>
              )}
              <NewPasswordField label="New password" />
            </Form>
          </div>
        </Card>
        <Card flush title="Sign-in">
          <WaysIn userId={user.id} />
        </Card>
        <DeleteAccountCard
          email={user.email}
          alias={formerName(user.id)}
          obstacle={await whyAccountStays(user)}
        />
      </Page>
    </AppShell>
  );
}
