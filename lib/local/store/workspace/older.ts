import type { Workspace } from './workspace';

export const OLDER_KEY = 'sync.older';

/** A journal that began late in a project's life has left the older, finished work on the server. */
export interface Older {
  /** It has every run that started after this time. With none, it has all runs. */
  runsAfter?: string;
}

export function olderWork({ link, journal }: Workspace): Older | undefined {
  return link && journal.getMeta<Older>(OLDER_KEY);
}
