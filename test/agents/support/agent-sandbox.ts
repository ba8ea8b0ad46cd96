import { join } from 'node:path';
import { CLIENTS, type ClientName } from '@/lib/domain/clients';
import type { Kind } from '@/lib/domain/model/records';
import { readFaults } from '@/lib/local/agents/hooks/fault-log';
import type { Query } from '@/lib/local/store/journal/journal';
import { openWorkspace, type Workspace } from '@/lib/local/store/workspace/workspace';
import { Sandbox, waitFor } from '../../support/sandbox';
import { makeOwnPath } from './own-path';

/** A sandbox with a PATH of its own, and ways to play a client and to look into the journal. */
export class AgentSandbox extends Sandbox {
  readonly bin = makeOwnPath(join(this.base, 'own-bin'));

  constructor(files: Record<string, string | Buffer> = { 'a.txt': 'one\n' }) {
    super(files);
    this.env.PATH = this.bin;
  }

  inspect<T>(look: (workspace: Workspace) => T): T {
    const workspace = openWorkspace({ dir: this.root, env: this.env });
    try {
      return look(workspace);
    } finally {
      workspace.close();
    }
  }

  records<K extends Kind>(kind: K, query?: Query) {
    return this.inspect(({ journal }) => journal.list(kind, query));
  }

  /** Everything that a sync would send, as JSON. */
  allEvents() {
    return this.inspect(({ journal }) => JSON.stringify(journal.events()));
  }

  hookFaults() {
    return readFaults(this.env);
  }

  /** Sends one event to a hook, and returns its reply. */
  async hook(client: string, event: string, fields: object = {}, env?: Record<string, string>) {
    const payload = { session_id: 'first', cwd: this.root, hook_event_name: event, ...fields };
    const { stdout } = await this.ok(['hook', client], { input: JSON.stringify(payload), env });
    return stdout ? JSON.parse(stdout) : undefined;
  }

  openAsk() {
    return waitFor(
      () => this.records('approval').find(({ status }) => status === 'open'),
      'an ask',
    );
  }

  /** Waits for an ask, and answers it in the terminal. */
  async answer(verb: string, ...flags: string[]) {
    const { stream, id } = await this.openAsk();
    await this.ok([verb, stream, '--id', id.slice(0, 8), ...flags]);
  }

  /** As a person would change it in the client's settings. */
  setGuardTimeout(client: ClientName, seconds: number) {
    const { hooksFile } = CLIENTS[client];
    const timeout = seconds * (client === 'gemini' ? 1000 : 1);
    const text = this.read(hooksFile).replace(/(hook guard .*\s+"timeout": )\d+/g, `$1${timeout}`);
    this.write({ [hooksFile]: text });
  }

  /** One turn of Claude Code, or of Codex, that writes `files`. */
  async turn(files: Record<string, string>, fields: object = {}, client = 'claude') {
    await this.hook(client, 'UserPromptSubmit', { prompt: 'A private prompt', ...fields });
    this.write(files);
    await this.hook(client, 'Stop', { last_assistant_message: 'A private answer', ...fields });
  }
}
