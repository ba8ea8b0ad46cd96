'use client';

import { useLayoutEffect } from 'react';

/** What this document has shown to someone who was signed in. Its markup and caches still hold it. */
const shown = { anything: false, projects: new Set<string>() };

export function noteShown(project: string | undefined): void {
  shown.anything = true;
  if (project) shown.projects.add(project);
}

/** Loading another document is the one way to empty every cache, the router's included. */
export function leaveFor(path: string, query: Record<string, string>): void {
  document.body.hidden = true;
  location.replace(`${path}?${new URLSearchParams(query)}`);
}

/**
 * For the pages that a refusal leads to. A link or a refresh can meet the refusal before the feed
 * does, and then the router draws them in the document that showed the work.
 */
export function LeaveWhatWasShown({ refusal }: { refusal: 'signed_out' | 'removed' }): null {
  useLayoutEffect(() => {
    const project = location.pathname.split('/')[1] ?? '';
    if (refusal === 'removed' && shown.projects.has(project)) leaveFor('/inbox', { lost: project });
    if (refusal === 'signed_out' && shown.anything) {
      document.body.hidden = true;
      location.reload();
    }
  }, [refusal]);
  return null;
}
