// What a tool call was and how it ended, whether a hook or a client's own output tells of it.
import type { ToolCall } from './model';
import { testsPassed, type TestRun } from './test-commands';
import { plainText } from './text';

export interface CallEnd {
  /** Absent if the client does not say. */
  isOk?: boolean;
  exitCode?: number;
  output?: string;
  /** The command goes on in the background. */
  goesOn?: boolean;
}

const KINDS: [ToolCall['kind'], RegExp][] = [
  ['shell', /^(Bash|PowerShell|Shell|run_shell_command)$/],
  ['edit', /^(Write|(Multi|Notebook)?Edit|Delete|StrReplace|apply_patch|write_file|replace)$/],
  ['agent', /^(Agent|Task|spawn_agent|invoke_agent)$/],
  ['read', /^(Read|Grep|Glob|LS|LSP|Web(Fetch|Search)|view_image|read_(many_)?files?)$/],
  ['read', /^(glob|grep_search|list_directory|web_fetch|google_web_search)$/],
];

export function kindOfTool(tool: string): ToolCall['kind'] {
  return KINDS.find(([, names]) => names.test(tool))?.[0] ?? 'other';
}

/**
 * Where a line hides its tests' exit code, only their own summary makes it a test with a result.
 * The output is whole, and not yet redacted.
 */
export function callOutcome(
  { isOk, exitCode, output, goesOn }: CallEnd,
  test?: TestRun,
): Partial<ToolCall> {
  if (goesOn) return { status: test ? 'running' : 'ok' };
  const printed = plainText(output ?? '').trimEnd();
  const passed = test === 'masked' ? testsPassed(printed) : test && isOk;
  const status = isOk === false || passed === false ? 'failed' : 'ok';
  return {
    status,
    exitCode,
    isTest: passed !== undefined || undefined,
    output: ((status === 'failed' || test) && printed) || undefined,
  };
}
