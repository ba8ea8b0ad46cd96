// The addresses of a run and of what is in it.

export function runHref(project: string, runId: string): string {
  return `/${project}/runs/${runId}`;
}

export function fileHistoryHref(project: string, path: string): string {
  return `/${project}/runs?${new URLSearchParams({ path })}`;
}

export type AttemptView = 'work' | 'log' | 'input' | 'output' | 'changes';

export function attemptHref(run: string, attemptId: string, view?: AttemptView): string {
  return `${run}?attempt=${attemptId}${view ? `&view=${view}` : ''}`;
}

/** A checkpoint, decision, comment or turn. The query makes sure that the page includes it. */
export function entryHref(run: string, id: string): string {
  return `${run}?show=${id}#${id}`;
}

export function turnHref(run: string, number: number): string {
  return `${run}?turn=${number}#turn-${number}`;
}

export function artifactHref(run: string, artifactId: string): string {
  return `${run}/artifacts/${artifactId}`;
}

export function changesHref(run: string, to: string, from?: string): string {
  return `${run}/changes?${from ? `from=${from}&` : ''}to=${to}`;
}
