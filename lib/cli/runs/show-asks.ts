// What an agent asked in the middle of its work, and what it was told.
import { askOutcome, askText } from '@/lib/domain/ask-words';
import { formatAgo } from '@/lib/domain/format';
import { nameOf } from '@/lib/domain/identity';
import type { Approval } from '@/lib/domain/model';
import { redact } from '@/lib/domain/redact';
import { oneLine } from '@/lib/domain/text';
import { knownSecrets } from '@/lib/local/system/secrets';
import type { RunDetail } from '@/lib/local/work/runs/describe-run';
import { table, type Cell } from '../terminal';

type Ask = RunDetail['approvals'][number];

const SHOWN = 20;

const kindOf = ({ kind, guards = [] }: Pick<Ask, 'kind' | 'guards'>): string =>
  oneLine(`${kind} ${guards.join(', ')}`, 40);

/** A control character is spelt out, since dropping it would show another command than the one that runs. */
const spelt = (line: string): string =>
  line.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}]/gu,
    (one) => `\\u{${one.charCodeAt(0).toString(16)}}`,
  );

/** The whole of what is asked, set off so that none of it passes for Waypost's own words. */
export function askLines(ask: Approval): string {
  const { call, choices = [] } = ask;
  const input = call?.paths?.length || call?.command ? call.input : undefined;
  const text = [askText(ask), input ?? [], choices.map((choice) => `- ${choice}`)].flat();
  const lines = redact(text.join('\n'), knownSecrets()).split('\n');
  const place = call && `  in ${call.folder || '.'}${call.branch ? `, on ${call.branch}` : ''}`;
  return [...lines.map((line) => `  │ ${line}`), ...(place ? [place] : [])].map(spelt).join('\n');
}

/** The newest rows. */
export function tableOfLast(rows: Cell[][], headings: string[]): string {
  if (rows.length === 0) return '';
  const shown = table(rows.slice(-SHOWN), headings);
  const earlier = rows.length - SHOWN;
  return earlier > 0 ? `${shown}\nand ${earlier} earlier, which --json lists` : shown;
}

export function askTable(asks: readonly Ask[]): string {
  const rows = asks.map((ask) => {
    const said = ask.decision?.answers?.join('; ') ?? ask.decision?.comment;
    const outcome = [askOutcome(ask), said].filter(Boolean).join(': ');
    return [formatAgo(ask.at), kindOf(ask), oneLine(askText(ask), 80), oneLine(outcome, 160)];
  });
  return tableOfLast(rows, ['ASKED', 'KIND', 'ABOUT', 'ANSWER']);
}

export function messageTable(messages: RunDetail['messages']): string {
  const rows = messages.map(({ at, by, body, heardAt }) => [
    formatAgo(at),
    oneLine(nameOf(by), 60) + (by.kind === 'agent' ? ' (an agent)' : ''),
    heardAt ? formatAgo(heardAt) : 'no',
    oneLine(body, 120),
  ]);
  return tableOfLast(rows, ['TOLD', 'BY', 'ARRIVED', 'MESSAGE']);
}
