import {
  ArrowRightLeft,
  FileDiff,
  GitCommitHorizontal,
  GitPullRequest,
  Lightbulb,
  ListTodo,
  MessageSquare,
  MessagesSquare,
  Paperclip,
  Play,
  SquareTerminal,
  StickyNote,
  type LucideIcon,
} from 'lucide-react';
import { hashOf } from '@/components/diff/target';
import { artifactHref, changesHref, entryHref, runHref } from '@/components/runs/links';
import { withQuery, type Query } from '@/components/shell/page-props';
import type { SearchHit } from '@/lib/protocol/api';

export const HIT_KINDS = {
  run: { label: 'Run', group: 'Runs', icon: Play },
  turn: { label: 'Turn', group: 'Turns', icon: MessagesSquare },
  command: { label: 'Command', group: 'Command lines', icon: SquareTerminal },
  task: { label: 'Task', group: 'Tasks', icon: ListTodo },
  handoff: { label: 'Handoff', group: 'Handoffs', icon: ArrowRightLeft },
  note: { label: 'Note', group: 'Notes', icon: StickyNote },
  comment: { label: 'Comment', group: 'Comments', icon: MessageSquare },
  path: { label: 'Changed file', group: 'Changed files', icon: FileDiff },
  artifact: { label: 'Artifact', group: 'Artifacts', icon: Paperclip },
  commit: { label: 'Commit', group: 'Commits', icon: GitCommitHorizontal },
  pull_request: { label: 'Pull request', group: 'Pull requests', icon: GitPullRequest },
  lesson: { label: 'Lesson', group: 'Lessons', icon: Lightbulb },
} satisfies Record<Hit['kind'], { label: string; group: string; icon: LucideIcon }>;

export type Hit = SearchHit;

export function hitHref(project: string, { kind, id, subject, stream, snippet }: Hit): string {
  if (subject === 'lesson') return `/${project}/handoffs/lessons?lesson=${stream}#${stream}`;
  if (subject !== 'run') return `/${project}/${subject}s/${stream}${id === stream ? '' : `#${id}`}`;
  const run = runHref(project, stream);
  if (kind === 'artifact') return artifactHref(run, id);
  if (kind === 'path') return changesHref(run, id) + hashOf(snippet);
  return id === stream ? run : entryHref(run, id);
}

export function searchHref(project: string, query: Query): string {
  return withQuery(`/${project}/search`, query);
}

/** A commit that carries a run's work has its subject beside it. The one that the run began on has none. */
export function hitLabel({ kind, snippet }: Hit): string {
  return kind === 'commit' && !snippet.includes(' ') ? 'Base commit' : HIT_KINDS[kind].label;
}
