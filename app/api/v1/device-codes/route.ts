import { DEVICE_PAGE, deviceRequestSchema, type DeviceCode } from '@/lib/protocol/joining';
import { startDeviceCode } from '@/lib/server/features/accounts/device-codes';
import { clientAddress, requestOrigin } from '@/lib/server/http/auth/origin';
import { strangerRoute } from '@/lib/server/http/auth/route';

export const POST = strangerRoute(
  { schema: deviceRequestSchema },
  async ({ input, headers }): Promise<DeviceCode> => ({
    ...(await startDeviceCode(input, clientAddress(headers))),
    verificationUrl: requestOrigin(headers) + DEVICE_PAGE,
  }),
);
