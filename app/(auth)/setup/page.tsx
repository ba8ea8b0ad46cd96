import type { ReactNode } from 'react';
import { Form } from '@/components/forms/form';
import { AuthCard, NameField, NewPasswordField, SpentLink } from '@/components/settings/auth-parts';
import { Field, Input } from '@/components/ui/field';
import { findLink } from '@/lib/server/features/accounts/links';
import { setUpOwner } from '../actions';
import { queryValue, type QueryProps } from '../query';

export const metadata = { title: 'Set up' };

export default async function SetupPage(props: QueryProps): Promise<ReactNode> {
  const token = await queryValue(props, 'token');
  if (!(await findLink('setup', token))) {
    return <SpentLink>A server with no account prints a new one each time it starts.</SpentLink>;
  }
  return (
    <AuthCard
      title="Set up Waypost"
      description="Create the owner’s account. Next you make a project and invite your team."
    >
      <Form name="setup" action={setUpOwner} submitLabel="Create account" layout="wide">
        <input type="hidden" name="token" value={token} />
        <NameField />
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required />
        </Field>
        <NewPasswordField />
      </Form>
    </AuthCard>
  );
}
