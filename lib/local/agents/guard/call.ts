// A client's word that it is about to run a tool, read for the guards. Nothing is cut.
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import type { ClientName } from '@/lib/domain/clients';
import type { GuardedCall } from '@/lib/domain/guards/match';
import { findGit } from '../../store/workspace/git';
import { fieldsOf, jsonOf, text, type Fields } from '../hooks/fields';
import { followed, isInside } from '../../system/paths';
import { readEvents, type HookEvent } from '../hooks/payload';

export interface ComingCall {
  /** One for each of the folders that Cursor has open. */
  events: [HookEvent, ...HookEvent[]];
  /** The name that people see comes first. */
  tools: [string, ...string[]];
  command?: string;
  /** Absent beside a command, and if it is too deep to write. */
  input?: string;
  /** Absolute, as the client gave them. */
  files: string[];
  folder: string;
}

/** Cursor has events of their own for commands and MCP tools, which `preToolUse` would repeat. */
function asToolEvent(fields: Fields): Fields | undefined {
  const same = { ...fields, hook_event_name: 'preToolUse' };
  switch (fields.hook_event_name) {
    case 'beforeShellExecution':
      return { ...same, tool_name: 'Shell', tool_input: { command: fields.command } };
    case 'beforeMCPExecution':
      return { ...same, mcp_context: { server_name: fields.mcp_server_name } };
    case 'preToolUse':
      return /^(Shell$|MCP:)/.test(text(fields.tool_name) ?? '') ? undefined : fields;
    default:
      return fields;
  }
}

/** Undefined for an event that is not about a tool that has yet to run. */
export function readCall(installedFor: ClientName, payload: unknown): ComingCall | undefined {
  const fields = asToolEvent(fieldsOf(payload));
  const [event, ...others] = fields ? readEvents(installedFor, fields) : [];
  if (!fields || !event?.use || event.moment !== 'tool_start') return undefined;
  const { tool, kind, files } = event.use;
  const input = fieldsOf(fields.tool_input);
  const { server_name: server, tool_name: own } = fieldsOf(fields.mcp_context);
  // Claude Code's Monitor runs a line too.
  const isShell = !fields.mcp_context && (kind === 'shell' || tool === 'Monitor');
  const command = isShell ? text(input.command) : undefined;
  const patch = tool === 'apply_patch' ? text(input.command) : undefined;
  const inFolder = text(input.workdir ?? input.dir_path ?? input.working_directory);
  return {
    events: [event, ...others],
    tools: text(server) ? [`mcp__${server}__${text(own) ?? tool}`, tool] : [tool],
    command,
    input: command ? undefined : (patch ?? jsonOf(input, 2)),
    files: kind === 'edit' ? files : [],
    folder: resolve(text(fields.cwd) ?? event.cwd, (isShell && inFolder) || '.'),
  };
}

/** A file is known by its own name and by where its links lead, from each folder that has guards. */
export function forGuards(
  { tools, command, files }: ComingCall,
  folders: readonly string[],
): GuardedCall {
  const paths = [...new Set([...files, ...files.map(followed)])].flatMap((file) => {
    const from = [...folders, findGit(dirname(file))?.top ?? []].flat();
    const inside = from.filter((folder) => isInside(folder, file));
    const home = [homedir(), followed(homedir())].find((folder) => isInside(folder, file));
    const inHome = home ? join('~', relative(home, file)) : [];
    return [file, inHome, inside.map((folder) => relative(folder, file))].flat();
  });
  return { tools, command, paths };
}
