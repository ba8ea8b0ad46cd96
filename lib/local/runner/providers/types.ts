import type { Provider, Usage } from '@/lib/domain/model';
import type { CallEnd } from '@/lib/domain/tool-calls';
import type { ClientSession } from './session';

/** A tool call's start, its end, or both at once. */
export interface CallNews {
  id: string;
  /** By the name that the client's hooks give it. */
  tool?: string;
  input?: Record<string, unknown>;
  /** The files that it names, where its input does not. */
  files?: string[];
  /** The call that started the subagent who made this one. */
  parent?: string;
  end?: CallEnd;
}

export interface PromptRequest {
  provider: Provider;
  /** Tried in order, but only when the one before is missing, down or rate-limited. */
  fallbacks?: readonly Provider[];
  /** Goes to the client on stdin, never on a command line. */
  prompt: string;
  /** Tried first: a session that knows the rest of `prompt`, and what to tell it. */
  resume?: { session: ClientSession; prompt: string };
  /** The session could not go on, and `prompt` is sent after all. */
  onFreshStart?: () => void;
  onCall?: (news: CallNews) => void;
  cwd: string;
  /** The client's whole environment. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** For the provider and its fallbacks together. */
  timeoutMs?: number;
  /** A growing total of time that does not count towards it. */
  waitedMs?: () => number;
  guarding?: {
    hasGuards: boolean;
    /** The start of a shell line that runs Waypost. */
    program: string;
    /** The file in which the stage's own hook shows that it runs. */
    sign: string;
  };
  /** The client's flags that put the guards' hook in. */
  hookFlags?: string[];
  /** Progress for people to read, as it happens. */
  onOutput?: (text: string, stream?: 'stdout' | 'stderr') => void;
}

export interface PromptResult {
  outcome: 'completed' | 'failed' | 'timed_out' | 'interrupted';
  /** The agent's final answer, or a command's stdout. */
  output: string;
  exitCode?: number;
  /** Why it did not complete. */
  error?: string;
  /** Who had the last try: `claude`, `codex`, `gemini` or `command`. */
  provider: string;
  /** What the clients reported, summed over all tries. A missing figure is unknown. */
  usage?: Usage;
  /** Where a client finished its turn, the session that it did so in. */
  session?: ClientSession;
  /** The result came from the session in `resume`. */
  continued?: true;
}
