// How a terminal gets a token that a person confirms in the browser, after RFC 8628.
import { z } from 'zod';

/** Where a person types or confirms a code. */
export const DEVICE_PAGE = '/login/device';

/** What a terminal adds to its wait each time that it is told to slow down. */
export const SLOW_DOWN_SECONDS = 5;

export const SLUG = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** `POST /device-codes`. All of it is the sender's word, and is shown as that. */
export const deviceRequestSchema = z.object({
  /** Without it, the person chooses one of theirs. */
  project: z.string().regex(SLUG).optional(),
  machine: z.string().trim().min(1).max(255),
  folder: z.string().max(255).default(''),
});
export type DeviceRequest = z.infer<typeof deviceRequestSchema>;

export const deviceCodeSchema = z.object({
  /** Stays in the terminal, which collects the token with it. */
  deviceCode: z.string(),
  /** For the person, such as `BDFG-HJKL`. */
  userCode: z.string().regex(/^[A-Z0-9-]{4,20}$/),
  verificationUrl: z.string(),
  /** In seconds, like `interval`, the wait between two tries to collect. */
  expiresIn: z.int().min(1).max(86_400),
  interval: z.int().min(1).max(60),
});
export type DeviceCode = z.infer<typeof deviceCodeSchema>;

/** `POST /device-codes/token` */
export const collectRequestSchema = z.object({ deviceCode: z.string().min(1).max(256) });

export const collectionSchema = z.union([
  z.object({ status: z.enum(['pending', 'slow_down']) }),
  z.object({ status: z.literal('confirmed'), token: z.string() }),
]);
export type Collection = z.infer<typeof collectionSchema>;

/** `PUT /agents`: the coding agents that are connected in the token's workspace. */
export const connectedAgentsSchema = z.object({
  agents: z.array(z.string().regex(/^[\w-]{1,40}$/)).max(20),
});
