import type { ReactNode } from 'react';
import { Form } from '@/components/forms/form';
import {
  AccountHint,
  AuthCard,
  NewPasswordField,
  SpentLink,
} from '@/components/settings/auth-parts';
import { findLink } from '@/lib/server/features/accounts/links';
import { chooseNewPassword } from '../actions';
import { queryValue, type QueryProps } from '../query';

export const metadata = { title: 'Choose a new password' };

export default async function ResetPasswordPage(props: QueryProps): Promise<ReactNode> {
  const token = await queryValue(props, 'token');
  const user = (await findLink('reset', token))?.user;
  if (!user) return <SpentLink>Ask an admin for a new one.</SpentLink>;
  return (
    <AuthCard
      title="Choose a new password"
      description={`For ${user.email}. This signs you out everywhere else.`}
    >
      <Form
        name="password.reset"
        action={chooseNewPassword}
        submitLabel="Set password"
        layout="wide"
      >
        <input type="hidden" name="token" value={token} />
        <AccountHint email={user.email} />
        <NewPasswordField label="New password" />
      </Form>
    </AuthCard>
  );
}
