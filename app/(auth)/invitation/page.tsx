import type { ReactNode } from 'react';
import { Form } from '@/components/forms/form';
import {
  AccountHint,
  AuthCard,
  NameField,
  NewPasswordField,
  ProviderButton,
  SpentLink,
} from '@/components/settings/auth-parts';
import { Button, ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import {
  findInvitation,
  strandedAccount,
  type Invitation,
} from '@/lib/server/features/accounts/invitations';
import { findUser } from '@/lib/server/features/accounts/users';
import { currentUser } from '@/lib/server/http/auth/page';
import { joinAsNewUser, joinAsSelf, joinWithNewPassword } from '../actions';
import { queryValue, type QueryProps } from '../query';

export const metadata = { title: 'Invitation' };

async function WayIn({
  token,
  invitation,
}: {
  token: string;
  invitation: Invitation;
}): Promise<ReactNode> {
  const { email, project } = invitation;
  const user = await currentUser();
  const comeBack = new URLSearchParams({ next: `/invitation?token=${token}` });
  if (user?.email === email) {
    return (
      <Form name="join" action={joinAsSelf} submitLabel="Join project" layout="wide">
        <input type="hidden" name="token" value={token} />
      </Form>
    );
  }
  if (user) {
    return (
      <form method="post" action={`/api/auth/sign-out?${comeBack}`} className="flex flex-col gap-4">
        <Notice tone="warning">You are signed in as {user.email}.</Notice>
        <Button type="submit">Sign out and continue</Button>
      </form>
    );
  }
  if (await findUser(email)) {
    return (
      <>
        <ButtonLink variant="primary" href={`/sign-in?${comeBack}`}>
          Sign in to join
        </ButtonLink>
        {(await strandedAccount(invitation)) ? (
          <div className="flex flex-col gap-4 border-t pt-5">
            <p className="text-muted">Forgot your password? Choose a new one.</p>
            <Form
              name="join.again"
              action={joinWithNewPassword}
              submitLabel="Set password and join"
              layout="wide"
              quiet
            >
              <input type="hidden" name="token" value={token} />
              <AccountHint email={email} />
              <NewPasswordField label="New password" />
            </Form>
          </div>
        ) : (
          <p className="text-xs text-muted">
            Forgot your password? An admin of a project that you are in, or the server’s operator,
            can give you a reset link. Then open this one again.
          </p>
        )}
      </>
    );
  }
  return (
    <>
      <ProviderButton query={{ invitation: token, next: `/${project.slug}/runs` }} />
      <Form
        name="join.new"
        action={joinAsNewUser}
        submitLabel="Create account and join"
        layout="wide"
      >
        <input type="hidden" name="token" value={token} />
        <AccountHint email={email} />
        <NameField />
        <NewPasswordField />
      </Form>
    </>
  );
}

export default async function InvitationPage(props: QueryProps): Promise<ReactNode> {
  const token = await queryValue(props, 'token');
  const invitation = await findInvitation(token);
  if (!invitation) return <SpentLink>Ask an admin to invite you again.</SpentLink>;
  const { email, role, project } = invitation;
  return (
    <AuthCard
      title={`Join ${project.name}`}
      description={`${email} is invited as ${role === 'admin' ? 'an' : 'a'} ${role}.`}
    >
      <WayIn token={token} invitation={invitation} />
    </AuthCard>
  );
}
