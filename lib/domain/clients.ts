// What Waypost knows of each coding agent: its files, and its names for the moments of a conversation.
import { WaypostError } from '@/lib/domain/errors';

export type Moment =
  | 'start'
  | 'prompt'
  | 'tool_start'
  | 'tool_end'
  /** The client's own program waits for its person. */
  | 'ask'
  /** One of the client's notifications, whose type says what it means. */
  | 'notice'
  | 'subagent_start'
  | 'subagent_end'
  /** The answer, from a client that does not give it with the end of the turn. */
  | 'answer'
  | 'turn_end'
  | 'compact'
  | 'end';

/** What a person can do from afar: send the agent a message, stop it, answer the client's own prompts. */
export type Ability = 'tell' | 'stop' | 'prompts';

export interface Client {
  label: string;
  /** The program on PATH. Cursor is an editor and may have none. */
  program?: string;
  /** Matches the path of the program or script that runs its hooks. */
  processName: RegExp;
  hooksFile: string;
  /** `grouped`: `[{ hooks: [{ type, command }] }]` per event. `flat`: `[{ command }]`. */
  hookLayout: 'grouped' | 'flat';
  timeoutUnit: 'seconds' | 'milliseconds';
  events: Record<string, Moment>;
  /** The events whose reply it puts before its model. */
  hearsAt: string[];
  /** Those that can keep a tool from running. */
  guardEvents: string[];
  mcpFile: string;
  skillFile: string;
  /** Whether it reads a JSON settings file that has comments. */
  readsComments: boolean;
  /** What only the person can do, after `connect`. */
  nextStep: string;
  /** What its hooks do not allow, each with the sentence that a page shows in place of the button. */
  cannot: Partial<Record<Ability, string>>;
}

/** How long a client gives the hook that waits, beside its own prompt, for an answer from the web. */
export const PROMPT_HOOK_SECONDS = 86_400;

const SHARED_SKILL = '.agents/skills/waypost/SKILL.md';

export const CLIENTS = {
  claude: {
    label: 'Claude Code',
    program: 'claude',
    processName: /(^|\/)claude(\.exe|\/versions\/[^/]+|-[^/]+\/cli\.js)?$/,
    hooksFile: '.claude/settings.json',
    hookLayout: 'grouped',
    timeoutUnit: 'seconds',
    events: {
      SessionStart: 'start',
      UserPromptSubmit: 'prompt',
      PreToolUse: 'tool_start',
      PostToolUse: 'tool_end',
      PostToolUseFailure: 'tool_end',
      PermissionRequest: 'ask',
      Notification: 'notice',
      SubagentStart: 'subagent_start',
      SubagentStop: 'subagent_end',
      Stop: 'turn_end',
      StopFailure: 'turn_end',
      PreCompact: 'compact',
      SessionEnd: 'end',
    },
    hearsAt: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop'],
    guardEvents: ['PreToolUse'],
    mcpFile: '.mcp.json',
    skillFile: '.claude/skills/waypost/SKILL.md',
    readsComments: false,
    nextStep: 'Start Claude Code in this folder, and allow the "waypost" MCP server when it asks.',
    cannot: {},
  },
  codex: {
    label: 'Codex',
    program: 'codex',
    // A build is named after its platform. `codex-hook.js` is someone's wrapper, and soon gone.
    processName: /(^|\/)codex(-(?![^/]*hook)[^/.]+)?$/,
    hooksFile: '.codex/hooks.json',
    hookLayout: 'grouped',
    timeoutUnit: 'seconds',
    events: {
      SessionStart: 'start',
      UserPromptSubmit: 'prompt',
      PreToolUse: 'tool_start',
      PostToolUse: 'tool_end',
      PermissionRequest: 'ask',
      SubagentStart: 'subagent_start',
      SubagentStop: 'subagent_end',
      Stop: 'turn_end',
      Interrupt: 'turn_end',
      PreCompact: 'compact',
      SessionEnd: 'end',
    },
    hearsAt: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'],
    guardEvents: ['PreToolUse'],
    mcpFile: '.codex/config.toml',
    skillFile: SHARED_SKILL,
    readsComments: false,
    nextStep:
      'Start Codex in this folder, trust the folder, then trust the hooks with /hooks. Codex skips them until you do.',
    cannot: {
      prompts: 'Codex takes the answer to its own prompts only in its terminal.',
    },
  },
  gemini: {
    label: 'Gemini CLI',
    program: 'gemini',
    processName: /(^|\/)gemini(\.js)?$|\/gemini-cli\/(dist|bundle)\//,
    hooksFile: '.gemini/settings.json',
    hookLayout: 'grouped',
    timeoutUnit: 'milliseconds',
    events: {
      SessionStart: 'start',
      BeforeAgent: 'prompt',
      BeforeTool: 'tool_start',
      AfterTool: 'tool_end',
      Notification: 'notice',
      AfterAgent: 'turn_end',
      PreCompress: 'compact',
      SessionEnd: 'end',
    },
    hearsAt: ['BeforeAgent', 'AfterTool', 'AfterAgent'],
    guardEvents: ['BeforeTool'],
    mcpFile: '.gemini/settings.json',
    skillFile: SHARED_SKILL,
    readsComments: true,
    nextStep: 'Start Gemini CLI in this folder, and trust the folder when it asks.',
    cannot: { prompts: 'Gemini CLI takes the answer to its own prompts only in its terminal.' },
  },
  cursor: {
    label: 'Cursor',
    processName: /(^|\/)(cursor(-agent)?$|cursor\.app\/)|\/\.?cursor-(server|agent)\//i,
    hooksFile: '.cursor/hooks.json',
    hookLayout: 'flat',
    timeoutUnit: 'seconds',
    events: {
      sessionStart: 'start',
      beforeSubmitPrompt: 'prompt',
      preToolUse: 'tool_start',
      postToolUse: 'tool_end',
      postToolUseFailure: 'tool_end',
      subagentStart: 'subagent_start',
      subagentStop: 'subagent_end',
      afterAgentResponse: 'answer',
      stop: 'turn_end',
      preCompact: 'compact',
      sessionEnd: 'end',
    },
    hearsAt: ['postToolUse', 'stop'],
    guardEvents: ['beforeShellExecution', 'beforeMCPExecution', 'preToolUse'],
    mcpFile: '.cursor/mcp.json',
    skillFile: SHARED_SKILL,
    readsComments: true,
    nextStep: 'Open this folder in Cursor, and switch the "waypost" MCP server on in its settings.',
    cannot: { prompts: 'Cursor takes the answer to its own prompts only in its window.' },
  },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];

export function clientNamed(name: string): ClientName {
  const found = CLIENT_NAMES.find((known) => known === name.toLowerCase());
  if (found) return found;
  throw new WaypostError(
    'usage',
    `Waypost does not know an agent called "${name}".`,
    `Use one of: ${CLIENT_NAMES.join(', ')}. Any other agent can use "waypost mcp" and the commands.`,
  );
}

/** Why the client of a conversation cannot do this, or nothing if it can. Other runs name no client. */
export function whyClientCannot(
  { client }: { client?: string },
  ability: Ability,
): string | undefined {
  if (client === undefined) return undefined;
  const name = CLIENT_NAMES.find((known) => known === client);
  if (!name) return 'Waypost has no hooks in this agent, so it cannot reach it.';
  const { cannot }: Client = CLIENTS[name];
  return cannot[ability];
}
