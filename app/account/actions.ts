'use server';

import { headers } from 'next/headers';
import { z } from 'zod';
import { id } from '@/lib/domain/model/values';
import { changePassword } from '@/lib/server/features/accounts/credentials';
import { disconnectIdentity } from '@/lib/server/features/accounts/identities';
import { nameSchema, passwordSchema, secretSchema } from '@/lib/server/features/accounts/schemas';
import { endOtherSessions } from '@/lib/server/features/accounts/sessions';
import { renameUser } from '@/lib/server/features/accounts/users';
import { personAuthor } from '@/lib/server/features/audit/record';
import { deleteAccount } from '@/lib/server/features/leaving/account';
import { demandTyped } from '@/lib/server/features/leaving/deletions';
import { sweepAwhile } from '@/lib/server/features/leaving/sweep';
import {
  addDevice,
  choosePushTopics,
  removeDevice,
  subscriptionSchema,
  testDevice,
} from '@/lib/server/features/notifications/devices';
import { PUSH_TOPIC_NAMES } from '@/lib/server/features/notifications/topics';
import { userAction } from '@/lib/server/http/auth/action';
import { readCookie, rememberDevice, thisBrowser } from '@/lib/server/http/auth/cookies';
import { clientAddress } from '@/lib/server/http/auth/origin';
import { db } from '@/lib/server/store/db';

export const saveProfile = userAction(
  { schema: z.object({ name: nameSchema }) },
  ({ user, input }) => renameUser(user.id, input.name),
);

export const savePassword = userAction(
  { schema: z.object({ current: secretSchema.optional(), password: passwordSchema }) },
  async ({ user, input }) => {
    const address = clientAddress(await headers());
    await changePassword(user, { ...input, address, session: await readCookie('session') });
  },
);

export const signOutElsewhere = userAction({ schema: z.object({}) }, async ({ user }) =>
  endOtherSessions(db(), user.id, await readCookie('session')),
);

export const disconnectProvider = userAction({ schema: z.object({}) }, ({ user }) =>
  disconnectIdentity(user.id),
);

export const addThisDevice = userAction(
  { schema: z.object({ name: nameSchema, subscription: subscriptionSchema }) },
  async ({ user, input }) => rememberDevice(await addDevice(await thisBrowser(user), input)),
);

export const testOwnDevice = userAction({ schema: z.object({ id }) }, ({ user, input }) =>
  testDevice(user.id, input.id),
);

export const removeOwnDevice = userAction({ schema: z.object({ id }) }, ({ user, input }) =>
  removeDevice(user.id, input.id),
);

export const savePushTopics = userAction(
  { schema: z.object({ topics: z.array(z.enum(PUSH_TOPIC_NAMES)).max(PUSH_TOPIC_NAMES.length) }) },
  ({ user, input }) => choosePushTopics(user.id, input.topics),
);

export const deleteOwnAccount = userAction(
  { schema: z.object({ typed: z.string().max(1000) }) },
  async ({ user, input }) => {
    demandTyped(input.typed, user.email);
    await deleteAccount(user.id, personAuthor(user));
    await sweepAwhile(user.id);
  },
);
