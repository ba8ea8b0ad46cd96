import type { ReactNode } from 'react';
import { AnsiText } from './ansi-text';
import { LogBuffer, STYLE_SEQUENCE } from './log-buffer';

/** Later lines are plain, since drawing more would hold up the browser. */
const MOST_STYLES = 10_000;

/** A file of terminal output, as the terminal showed it. */
export function TerminalText({ text }: { text: string }): ReactNode {
  const log = new LogBuffer();
  log.append(text);
  const texts: string[] = [];
  let styles = 0;
  for (const { styled, plain } of log.lines) {
    texts.push(styles < MOST_STYLES ? styled : plain);
    styles += styled.match(STYLE_SEQUENCE)?.length ?? 0;
  }
  return (
    <pre className="terminal numbered-lines py-3 pr-4 [--number:#9a9dab]">
      {texts.map((styled, line) => (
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
