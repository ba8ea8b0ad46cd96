'use server';

import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { z } from 'zod';
import {
  checkPassword,
  createOwner,
  resetPassword,
} from '@/lib/server/features/accounts/credentials';
import { acceptInvitation, findInvitation } from '@/lib/server/features/accounts/invitations';
import { linkIsSpent } from '@/lib/server/features/accounts/links';
import { hashPassword } from '@/lib/server/features/accounts/passwords';
import {
  emailSchema,
  nameSchema,
  passwordSchema,
  secretSchema,
} from '@/lib/server/features/accounts/schemas';
import { publicAction, userAction } from '@/lib/server/http/auth/action';
import { signInBrowser } from '@/lib/server/http/auth/cookies';
import { clientAddress, localPath } from '@/lib/server/http/auth/origin';

const linkSchema = z.object({ token: secretSchema });
const newAccountSchema = linkSchema.extend({ name: nameSchema, password: passwordSchema });

export const signIn = publicAction(
  { schema: z.object({ email: emailSchema, password: secretSchema, next: z.string().optional() }) },
  async ({ input: { email, password, next } }) => {
    const address = clientAddress(await headers());
    await signInBrowser(await checkPassword({ email, address }, password));
    redirect(localPath(next));
  },
);

export const setUpOwner = publicAction(
  { schema: newAccountSchema.extend({ email: emailSchema }) },
  async ({ input: { token, ...owner } }) => {
    await signInBrowser((await createOwner(token, owner)).id);
    redirect('/new');
  },
);

export const joinAsNewUser = publicAction(
  { schema: newAccountSchema },
  async ({ input: { token, name, password } }) => {
    if (!(await findInvitation(token))) throw linkIsSpent();
    const newUser = { name, passwordHash: await hashPassword(password) };
    const { user, slug } = await acceptInvitation(token, { newUser });
    await signInBrowser(user.id);
    redirect(`/${slug}/runs`);
  },
);

export const joinWithNewPassword = publicAction(
  { schema: linkSchema.extend({ password: passwordSchema }) },
  async ({ input: { token, password } }) => {
    if (!(await findInvitation(token))) throw linkIsSpent();
    const newPasswordHash = await hashPassword(password);
    const { user, slug } = await acceptInvitation(token, { newPasswordHash });
    await signInBrowser(user.id);
    redirect(`/${slug}/runs`);
  },
);

export const joinAsSelf = userAction({ schema: linkSchema }, async ({ user, input }) => {
  const { slug } = await acceptInvitation(input.token, { user });
  redirect(`/${slug}/runs`);
});

export const chooseNewPassword = publicAction(
  { schema: linkSchema.extend({ password: passwordSchema }) },
  async ({ input }) => {
    await signInBrowser((await resetPassword(input.token, input.password)).id);
    redirect('/');
  },
);
