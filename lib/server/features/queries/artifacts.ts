import { WaypostError } from '@/lib/domain/errors';
import { findBlob, readBlob } from '../../store/blobs/read';
import { getRecord } from '../../store/records/read';
import { highlight, type Token } from '../highlight';

/** `cut` means that only the beginning is here. HTML is `code`, so it never runs. */
export type Preview =
  | { kind: 'markdown' | 'terminal'; text: string; cut: boolean }
  | { kind: 'code'; lines: Token[][]; cut: boolean }
  | { kind: 'withheld'; reason: string }
  | { kind: 'image' | 'binary' | 'empty' | 'awaited' };

const PREVIEW_BYTES = 256 * 1024;
const PREVIEW_LINES = 5000;

function decode(bytes: Buffer): string | undefined {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  if (!encoding && bytes.includes(0)) return undefined;
  return new TextDecoder(encoding).decode(bytes);
}

export async function previewArtifact(projectId: string, artifactId: string): Promise<Preview> {
  const artifact = await getRecord(projectId, 'artifact', artifactId);
  if (!artifact)
    throw new WaypostError(
      'not_found',
      'There is no such artifact.',
      'Its run may have been deleted.',
    );
  const { path, blob: hash, withheld } = artifact;
  if (withheld) return { kind: 'withheld', reason: withheld };
  if (artifact.bytes === 0) return { kind: 'empty' };
  const blob = await findBlob(projectId, hash);
  if (!blob) return { kind: 'awaited' };
  if (blob.key === null) return { kind: 'withheld', reason: 'It held a secret and was purged' };
  if (/\.(png|jpe?g|gif|webp|avif|svg)$/i.test(path)) return { kind: 'image' };

  const bytes = await readBlob(projectId, hash, PREVIEW_BYTES);
  if (!bytes) return { kind: 'awaited' };
  const lines = decode(bytes)
    ?.replace(/\r?\n$/, '')
    .split('\n');
  if (!lines) return { kind: 'binary' };
  const text = lines.slice(0, PREVIEW_LINES).join('\n');
  const cut = bytes.length < blob.bytes || lines.length > PREVIEW_LINES;
  if (/\.(md|markdown)$/i.test(path)) return { kind: 'markdown', text, cut };
  if (text.includes('\x1b[') && /\.(log|out|txt|ansi)$|(^|\/)[^./]+$/i.test(path))
    return { kind: 'terminal', text, cut };
  return { kind: 'code', lines: await highlight(text, path), cut };
}
