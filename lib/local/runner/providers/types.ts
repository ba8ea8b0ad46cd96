import type { Provider, Usage } from '@/lib/domain/model';

export interface PromptRequest {
  provider: Provider;
  /** Tried in order, but only when the one before is missing, down or rate-limited. */
  fallbacks?: readonly Provider[];
  /** Goes to the client on stdin, never on a command line. */
  prompt: string;
  cwd: string;
  /** The client's whole environment. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** For the provider and its fallbacks together. */
  timeoutMs?: number;
  /** A growing total of time that does not count towards it. */
  waitedMs?: () => number;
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
}
