/** Why a person is asked to sign in again. The code travels in the address of the next page. */
const PROBLEMS = {
  link: ['This link has been used or has expired.', 'Sign in, or ask for a new link.'],
  ended: [
    'Your session has ended.',
    'You signed out, your password changed, or the session expired. Sign in to go on.',
  ],
  deleted: ['Your account has been deleted.', 'To come back, ask an admin for a new invitation.'],
  expired: ['The sign-in took too long, or began in another browser.', 'Start it again.'],
  failed: ['Single sign-on did not finish.', "Try again. The cause is in the server's log."],
  denied: ['The provider did not let you in.', 'Try again, or use your password.'],
  unverified: [
    'The provider did not confirm your email address.',
    'Start from an invitation link, or sign in another way and connect it on your account page.',
  ],
  uninvited: ['There is no account or invitation for your email.', 'Ask an admin to invite you.'],
  unconnected: [
    'Your account is not connected to this provider yet.',
    'Sign in with your password, then connect it on your account page.',
  ],
  taken: ['That identity is connected to another account.', 'Sign in with it to use that account.'],
} as const;
export type SignInProblem = keyof typeof PROBLEMS;

export function signInProblem(code: unknown): { message: string; hint: string } | undefined {
  if (typeof code !== 'string' || !Object.hasOwn(PROBLEMS, code)) return undefined;
  const [message, hint] = PROBLEMS[code as SignInProblem];
  return { message, hint };
}
