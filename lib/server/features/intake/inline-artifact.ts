import { holdsSecret, isSecretFileName, WITHHELD_FOR } from '@/lib/domain/redact';
import { findByRuleSet } from '@/lib/domain/secrets/rule-set';
import type { CheckpointRequest } from '@/lib/protocol/api';
import { withoutSecrets } from '../../events/screening';
import { sha256 } from '../../hash';
import type { Task } from '../../threads/task';

type Inline = NonNullable<CheckpointRequest['artifacts']>[number];

function reasonToWithhold(path: string, content: Buffer): string | undefined {
  if (isSecretFileName(path)) return WITHHELD_FOR.name;
  return holdsSecret(content.toString('latin1'), [findByRuleSet])
    ? WITHHELD_FOR.content
    : undefined;
}

/** What may be stored of an artifact that came within a request. */
export const artifactTask: Task<
  [Inline],
  { content: Uint8Array; blob: string; withheld?: string }
> = {
  name: 'artifact',
  size: ({ text, base64 = '' }) => (text ?? base64).length,
  inlineUpTo: 16 * 1024,
  run({ path, text, base64 = '' }) {
    const content =
      text === undefined ? Buffer.from(base64, 'base64') : Buffer.from(withoutSecrets(text));
    return { content, blob: sha256(content), withheld: reasonToWithhold(path, content) };
  },
};
