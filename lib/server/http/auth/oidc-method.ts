import { WaypostError } from '@/lib/domain/errors';
import { setting } from '../../config';

/** In order of preference. Basic percent-encodes the client's id, which Google is said to refuse. */
export const METHODS = ['client_secret_post', 'client_secret_basic'] as const;
export type Method = (typeof METHODS)[number];

/** How the operator wants the client's secret to be sent, if they have said. */
export function chosenMethod(): Method | undefined {
  const text = setting('WAYPOST_OIDC_AUTH_METHOD');
  const method = METHODS.find((each) => each === text);
  if (method || !text) return method;
  throw new WaypostError(
    'invalid',
    `WAYPOST_OIDC_AUTH_METHOD must be ${METHODS.join(' or ')}, not "${text}".`,
    'Unset it to try both.',
  );
}
