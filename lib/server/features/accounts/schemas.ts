// What people type about accounts and projects. The messages are shown as they are.
import { z } from 'zod';
import { oneLine } from '@/lib/domain/text';
import { SLUG } from '@/lib/protocol/joining';

export const PASSWORD_MIN_LENGTH = 10;

/** First segments of the server's own paths, now or soon. A project would be hidden by them. */
const RESERVED_SLUGS = new Set([
  ...['account', 'admin', 'api', 'auth', 'docs', 'health', 'healthz', 'inbox', 'invitation'],
  ...['login', 'metrics', 'new', 'ready', 'readyz', 'reset-password', 'search', 'settings'],
  ...['setup', 'sign-in', 'sign-out', 'static'],
]);

export { SLUG };

export const slugSchema = z
  .string()
  .regex(SLUG, 'A slug is up to 64 lower-case letters, digits, dashes or underscores.')
  .refine((slug) => !RESERVED_SLUGS.has(slug), 'Waypost uses that slug itself. Choose another.');

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254, 'That email address is too long.')
  .regex(/^[^\s@\p{C}]+@[^\s@\p{C}]+$/u, 'Enter an email address, such as name@example.com.');

export const nameSchema = z
  .string()
  .transform((name) => oneLine(name))
  .pipe(z.string().min(1, 'Enter a name.').max(100, 'A name has at most 100 characters.'));

export const passwordSchema = z
  .string()
  .min(PASSWORD_MIN_LENGTH, `A password needs at least ${PASSWORD_MIN_LENGTH} characters.`)
  .max(256, 'A password has at most 256 characters.');

export const secretSchema = z.string().min(1).max(256);
