// A run's log in the terminal. Each line of it has a mark, so that none passes for Waypost's own.
import { formatDuration } from '@/lib/domain/format';
import { oneLine, terminalText } from '@/lib/domain/text';
import { callLine } from '@/lib/domain/turn-story';
import type { LogEntry } from '@/lib/local/work/runs/log-reader';
import { colours } from '../terminal';
import { icon } from './status';

export class LogDisplay {
  private readonly paint = colours();
  /** The attempt that the last heading named. A session's steps may run side by side. */
  private under?: string;

  format(entry: LogEntry): string {
    const { paint } = this;
    const name = oneLine(entry.stage) + (entry.attempt > 1 ? ` (attempt ${entry.attempt})` : '');
    const isUnder = this.under === name;
    this.under = entry.type === 'ended' ? undefined : name;
    const line = (...parts: (string | false | undefined)[]): string =>
      `${parts.filter(Boolean).join('  ')}\n`;
    const heading = `${icon('running', paint)} ${paint.bold(name)}`;
    if (entry.type === 'started') return line(heading, oneLine(entry.summary ?? '', 200));
    if (entry.type !== 'ended') return (isUnder ? '' : line(heading)) + this.body(entry);
    const { status, durationMs, error, summary } = entry;
    return line(
      `${icon(status, paint)} ${name}`,
      status !== 'completed' && status.replace('_', ' '),
      durationMs !== undefined && paint.dim(formatDuration(durationMs)),
      oneLine(error ?? summary ?? '', 300),
    );
  }

  private body(entry: Exclude<LogEntry, { type: 'started' | 'ended' }>): string {
    const { dim, red } = this.paint;
    if (entry.type !== 'call') return this.marked(entry.text, entry.type === 'prompt' ? '>' : '│');
    const { call } = entry;
    const mark = (call.subagent ? '↳ ' : '') + (call.status === 'failed' ? red('✖') : dim('·'));
    return `  ${mark} ${callLine(call)}\n${call.output ? this.marked(call.output, '  │') : ''}`;
  }

  private marked(text: string, mark: string): string {
    const start = `  ${this.paint.dim(mark)}`;
    const lines = terminalText(text).replace(/\n$/, '').split('\n');
    return lines.map((line) => `${start}${line && ` ${line}`}\n`).join('');
  }
}
