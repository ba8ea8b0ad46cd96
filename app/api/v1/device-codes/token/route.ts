import { collectRequestSchema } from '@/lib/protocol/joining';
import { collectToken } from '@/lib/server/features/accounts/device-codes';
import { strangerRoute } from '@/lib/server/http/auth/route';

export const POST = strangerRoute({ schema: collectRequestSchema }, ({ input }) =>
  collectToken(input.deviceCode),
);
