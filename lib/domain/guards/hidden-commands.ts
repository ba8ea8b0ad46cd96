// A person must see all that a line would run, though its secrets are taken out on the way.
import { findSecrets, type Known } from '../redact';
import { replaceSpans } from '../secrets/spans';
import { readLine } from './shell';

function effectsOf(line: string): number {
  const { commands, written } = readLine(line);
  return commands.length + written.length;
}

/** Whether something that passes for a secret would run, as in `echo "password='a1$(reboot)'"`. */
export function redactionHidesCommand(line: string, known: Known): boolean {
  const inert = replaceSpans(line, findSecrets(line, known), (secret) =>
    secret.replace(/[`;|&()<>\n]/g, 'x'),
  );
  return inert !== line && effectsOf(inert) < effectsOf(line);
}
