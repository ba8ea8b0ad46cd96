// Edits that have been started and not saved.
import { useDrafts } from '@/components/ui/drafts';

export interface EditDraft {
  approvalId: string;
  path: string;
  /** The version that it started from, and that version's text. */
  artifactId: string;
  base: string;
  text: string;
  /** The id of the version that saving this text makes. */
  key: string;
}

export function editKey(approvalId: string, path?: string): string {
  return ['edit', approvalId, ...(path === undefined ? [] : [path]), ''].join('\0');
}

/** Those of a pause, or of one of its documents. */
export function useEditDrafts(approvalId: string, path?: string): EditDraft[] {
  return useDrafts(editKey(approvalId, path));
}

export function isChanged({ base, text }: EditDraft): boolean {
  return text !== base;
}
