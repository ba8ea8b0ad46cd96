// Whether this machine's person has its agents' own prompts sent to the web. No project decides that.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const switchIn = (home: string): string => join(home, 'prompts-on-the-web');

export function sendsPrompts(home: string): boolean {
  return existsSync(switchIn(home));
}

export function setSendsPrompts(home: string, isOn: boolean): void {
  if (!isOn) return rmSync(switchIn(home), { force: true });
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileSync(switchIn(home), 'Switch this off with: waypost prompts off\n');
}
