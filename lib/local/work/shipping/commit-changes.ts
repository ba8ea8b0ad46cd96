// What commits changed. Each file is read and compared once, however many runs ask.
import { linesOf, type Piece } from '@/lib/domain/diff/carried';
import { diffLines, isBinary, splitLines } from '@/lib/domain/diff/lines';
import { contentsOf } from '../../snapshots/git/committed';
import { decodeName } from '../../snapshots/git/names';
import type { Git } from '../../system/git-command';

export interface ChangedFile {
  path: string;
  before?: string;
  after?: string;
  piece?: Piece;
}

/** A larger file is matched only as a whole. */
export const COMPARED_BYTES = 512 * 1024;
/** Of one commit. That many are evidence enough. */
export const COMPARED_FILES = 300;

const blob = (id = ''): string | undefined => (/^0*$/.test(id) ? undefined : id);

export class CommitChanges {
  private readonly files = new Map<string, ChangedFile[]>();

  constructor(private readonly git: Git) {}

  /** Has `filesOf` know these commits. Paths are from the workspace. */
  async list(ids: string[]): Promise<void> {
    const unread = [...new Set(ids)].filter((id) => !this.files.has(id));
    if (unread.length === 0) return;
    const args = ['diff-tree', '--stdin', '-r', '-z', '--root', '--relative', '--no-renames'];
    const output = await this.git.read([...args, '--ignore-submodules'], `${unread.join('\n')}\n`);
    for (const id of unread) this.files.set(id, []);
    const fields = output.toString('latin1').split('\0');
    let files: ChangedFile[] | undefined;
    for (let at = 0; at < fields.length; at++) {
      const field = fields[at] ?? '';
      if (!field.startsWith(':')) files = this.files.get(field);
      else {
        const [, , before, after] = field.split(' ');
        const path = decodeName(Buffer.from(fields[++at] ?? '', 'latin1'));
        files?.push({ path, before: blob(before), after: blob(after) });
      }
    }
  }

  filesOf(id: string): ChangedFile[] {
    return this.files.get(id) ?? [];
  }

  async piecesOf(files: ChangedFile[]): Promise<Piece[]> {
    const chosen = files.slice(0, COMPARED_FILES);
    const unread = chosen.filter(({ piece }) => !piece);
    const texts = await this.texts(unread.flatMap(({ before, after }) => [before, after]));
    for (const file of unread) {
      const [before, after] = [file.before, file.after].map((id) => (id ? texts.get(id) : []));
      file.piece = {
        path: file.path,
        result: file.after,
        isNew: !file.before,
        lines: new Set(),
        ...(before && after && linesOf({ before, after, edits: diffLines(before, after) })),
      };
    }
    return chosen.flatMap(({ piece }) => piece ?? []);
  }

  /** Without those that are binary, too large, or not in a partial clone. */
  private async texts(ids: (string | undefined)[]): Promise<Map<string, string[]>> {
    const { git } = this;
    const texts = new Map<string, string[]>();
    const asked = [...new Set(ids)].flatMap((id) => (id ? `${id}\n` : [])).join('');
    if (!asked) return texts;
    const sizes = (await git.read(['cat-file', '--batch-check'], asked)).toString().split('\n');
    const small = sizes.flatMap((line) => {
      const [id = '', type, size] = line.split(' ');
      const bytes = Number(size);
      return type === 'blob' && bytes <= COMPARED_BYTES
        ? { kind: 'file' as const, id, bytes, git }
        : [];
    });
    for await (const [{ id }, content] of contentsOf(small)) {
      if (!isBinary(content)) texts.set(id, splitLines(content.toString('latin1')));
    }
    return texts;
  }
}
