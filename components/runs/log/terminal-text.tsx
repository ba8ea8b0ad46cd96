import type { ReactNode } from 'react';
import { AnsiText } from './ansi-text';
import { LogBuffer } from './log-buffer';

/** A file of terminal output, as the terminal showed it. */
export function TerminalText({ text }: { text: string }): ReactNode {
  const log = new LogBuffer();
  log.append(text);
  return (
    <pre className="terminal numbered-lines py-3 pr-4 [--number:#9a9dab]">
      {log.lines.map(({ styled }, line) => (
        <span key={line}>
          <span>
            <AnsiText text={styled} />
            {'\n'}
          </span>
        </span>
      ))}
    </pre>
  );
}
