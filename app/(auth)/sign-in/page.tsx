import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { Form } from '@/components/forms/form';
import { LeaveWhatWasShown } from '@/components/live/leave';
import { AuthCard, ProviderButton } from '@/components/settings/auth-parts';
import { KeepPlace } from '@/components/shell/keep-place';
import { CommandLine } from '@/components/ui/command-line';
import { Field, Input } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { isOfDeletedAccount } from '@/lib/server/features/accounts/ended';
import { signInProblem } from '@/lib/server/features/accounts/problems';
import { hasUsers } from '@/lib/server/features/accounts/users';
import { readCookie } from '@/lib/server/http/auth/cookies';
import { localPath } from '@/lib/server/http/auth/origin';
import { currentUser } from '@/lib/server/http/auth/page';
import { signIn } from '../actions';
import { queryValue, type QueryProps } from '../query';

export const metadata = { title: 'Sign in' };

export default async function SignInPage(props: QueryProps): Promise<ReactNode> {
  const next = localPath(await queryValue(props, 'next'));
  const given = await queryValue(props, 'problem');
  const isDeleted =
    (given || 'ended') === 'ended' && (await isOfDeletedAccount(await readCookie('session')));
  const problem = signInProblem(isDeleted ? 'deleted' : given);
  // A link that failed must not pass for one that worked, as whoever was signed in before.
  if (!problem && (await currentUser())) redirect(next);

  if (!(await hasUsers())) {
    return (
      <AuthCard
        title="This server has no account yet"
        description="Open the setup link that it printed when it started. Or create the owner on the server’s machine:"
      >
        <CommandLine command="waypost admin user create <email> --owner" />
      </AuthCard>
    );
  }
  return (
    <AuthCard title="Sign in">
      <LeaveWhatWasShown refusal="signed_out" />
      <KeepPlace next={next} />
      <ErrorNotice error={problem} />
      <ProviderButton query={{ next }} />
      <Form name="sign-in" action={signIn} submitLabel="Sign in" layout="wide">
        <input type="hidden" name="next" value={next} />
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
      </Form>
      <p className="text-xs text-muted">
        New here, or forgot your password? An admin of your project can give you a link.
      </p>
    </AuthCard>
  );
}
