// The file in which a stage's own hook names the conversations that it guards. An agent that the
// stage starts in turn inherits the file's name, and not the hook.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ClientName } from '@/lib/domain/clients';
import { readTextFile } from '../../system/text';

/** With no conversation, whether the hook has run in that client at all. */
export function isSigned(sign: string, client: ClientName, conversation?: string): boolean {
  const line = `${client} ${conversation === undefined ? '' : `${conversation}\n`}`;
  return !!readTextFile(sign)?.includes(line);
}

export function addSign(sign: string, client: ClientName, conversation: string): void {
  if (isSigned(sign, client, conversation)) return;
  mkdirSync(dirname(sign), { recursive: true });
  appendFileSync(sign, `${client} ${conversation}\n`);
}
