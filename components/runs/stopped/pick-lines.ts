import type { LogLine } from '../log/log-buffer';

const SEARCHED = 300;
const AT_ERROR = 8;
const AT_END = 4;

const ERROR =
  /error\b|\bERR!|\bfail(s|ed|ure)?\b|\bnot ok\b|\bpanic|\bfatal\b|exception\b|traceback|[✖✗×]/i;
/** A count of none, or the name of a test that passed. */
const HARMLESS =
  /\b(0|no) (errors?|fail\w*)|\b(errors?|fail\w*)[:=]? ?0\b|^\s*([✔✓√]|ok\b|pass\b|# Subtest)/i;

/** The indexes of the lines that tell most about a failure: its first complaint, and the log's end. */
export function pickErrorLines(lines: readonly Pick<LogLine, 'plain'>[]): number[] {
  const filled = lines.flatMap(({ plain }, index) => (plain.trim() ? index : [])).slice(-SEARCHED);
  const first = filled.findIndex((index) => {
    const start = lines[index]?.plain.slice(0, 500) ?? '';
    return ERROR.test(start) && !HARMLESS.test(start);
  });
  const endFrom = filled.length - AT_END;
  if (first < 0 || first + AT_ERROR >= endFrom) return filled.slice(-(AT_ERROR + AT_END));
  return [...filled.slice(first, first + AT_ERROR), ...filled.slice(endFrom)];
}
