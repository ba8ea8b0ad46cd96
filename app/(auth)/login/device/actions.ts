'use server';

import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import { z } from 'zod';
import { DEVICE_PAGE } from '@/lib/protocol/joining';
import { noSuchProject, personAccess } from '@/lib/server/features/accounts/access';
import {
  confirmDeviceCode,
  denyDeviceCode,
  findDeviceCode,
  type Answerer,
} from '@/lib/server/features/accounts/device-codes';
import { demand } from '@/lib/server/features/accounts/permissions';
import type { User } from '@/lib/server/features/accounts/users';
import { userAction } from '@/lib/server/http/auth/action';
import { clientAddress } from '@/lib/server/http/auth/origin';

const schema = z.object({ code: z.string().max(64, 'A code has eight letters.') });

async function answerer(user: User): Promise<Answerer> {
  return { user, address: clientAddress(await headers()) };
}

export const enterCode = userAction({ schema }, async ({ user, input }) => {
  const { userCode } = await findDeviceCode(input.code, await answerer(user));
  redirect(`${DEVICE_PAGE}?code=${userCode}`);
});

/** The project is a field, since the person chooses it where the terminal named none. */
export const confirmCode = userAction(
  { schema: schema.extend({ project: z.string() }) },
  async ({ user, input }) => {
    const access = await personAccess(user, input.project);
    if (!access) throw noSuchProject();
    demand(access, 'write');
    await confirmDeviceCode(input.code, input.project, await answerer(user));
  },
);

export const denyCode = userAction({ schema }, async ({ user, input }) =>
  denyDeviceCode(input.code, await answerer(user)),
);
