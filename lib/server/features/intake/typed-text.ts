import { afterEditing } from '@/lib/domain/diff/line-ends';
import type { Task } from '../../threads/task';

export const typedTask: Task<[original: string, typed: string], string> = {
  name: 'typed',
  run: afterEditing,
  size: (original, typed) => original.length + typed.length,
  inlineUpTo: 16 * 1024,
};
