import { describeChoice } from '@/lib/domain/word-choice';
import type { ProjectInfo } from '@/lib/protocol/sync';
import { table } from '../terminal';

/** What will leave the machine, said before any of it does. `files` is undefined until it is asked. */
export function describeSharing({ sharing }: ProjectInfo, files: boolean | undefined): string {
  const ofFiles = (): string => {
    if (!sharing.files) return 'which paths changed; the project takes no contents';
    if (files === undefined) return 'which paths changed, and their contents if you agree';
    return files ? 'contents, so that reviewers see diffs' : 'which paths changed, but no contents';
  };
  const words = describeChoice({ words: sharing.prompts, commands: sharing.commands ?? false });
  const rows = [
    ['Runs', 'past and future, with their logs, artifacts, notes and handoffs'],
    ['Conversations', words],
    ['Files', ofFiles()],
  ];
  return `What leaves this machine, with secrets masked:\n${table(rows).replace(/^/gm, '  ')}`;
}
