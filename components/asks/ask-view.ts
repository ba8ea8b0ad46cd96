import type { RunView } from '@/components/runs/run-view';

/** What an ask needs of its run, so that its own page can open without reading the rest. */
export type AskView = Pick<RunView, 'run' | 'access' | 'project' | 'href'>;

export function askHref(project: string, approvalId: string): string {
  return `/${project}/approvals/${approvalId}`;
}
