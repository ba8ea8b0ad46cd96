// Which commits a run is credited with, in real clones.
import { appendFileSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readEvents } from '@/lib/local/agents/hooks/payload';
import { sit, type Sitting } from '@/lib/local/agents/hooks/sitting';
import { endTurn, startTurn } from '@/lib/local/agents/hooks/turns';
import { linkCommits } from '@/lib/local/work/shipping/link-commits';
import { GitHistory } from '../support/git-history';
import { Folder } from './support';

const RETRY = `import { wait } from './wait';
function retry(request) {
  if (request.attempts > MAX_ATTEMPTS) {
    return null;
  }
  console.log("trying once more");
  return send(request, { backOff: true });
}
`;

class Clone extends Folder {
  readonly history = new GitHistory(this);
  private readonly runIds = new Map<string, string>();

  async turn(work: () => unknown, id = 'one') {
    const onFault = (error: unknown) => {
      throw error;
    };
    const hook = (act: (sitting: Sitting) => Promise<unknown>) =>
      sit(this.workspace, { client: 'claude', id, onFault }, act);
    const [prompt] = readEvents('claude', { session_id: id, hook_event_name: 'UserPromptSubmit' });
    await hook(async (sitting) => {
      await startTurn(sitting, prompt!);
      this.runIds.set(id, sitting.conversation.runId);
    });
    await work();
    await hook((sitting) => endTurn(sitting, { status: 'completed' }));
  }

  record(id = 'one') {
    return this.workspace.journal.get('run', this.runIds.get(id)!)!;
  }

  add(path: string, text: string) {
    appendFileSync(this.path(path), text);
    return this;
  }

  head(ref = 'HEAD') {
    return this.git('rev-parse', ref).trim();
  }

  commit(message: string) {
    return this.commitAll(message).head();
  }

  asTeammate(script: string) {
    const name = ['-c', 'user.name=Other', '-c', 'user.email=other@example.com'];
    this.git('-C', this.history.teammate, ...name, '-c', `alias.work=!${script}`, 'work');
  }

  async commits(id = 'one') {
    await linkCommits(this.workspace);
    return (this.record(id).commits ?? []).map((commit) => commit.id).sort();
  }
}

describe("a run's commits", () => {
  it('follow a later commit through an amend, a rebase and a reset, and are no activity', async () => {
    const clone = new Clone();
    clone.git('switch', '-qc', 'feature');
    await clone.turn(() => clone.add('a.js', RETRY));
    const { updatedAt } = clone.record();
    expect(await clone.commits()).toEqual([]);

    const first = clone.add('b.js', 'by hand\n').commit('Retry');
    expect(await clone.commits()).toEqual([first]);
    expect(clone.record()).toMatchObject({ updatedAt, commits: [{ subject: 'Retry' }] });

    // The remote still has the old one.
    clone.git('push', '-q', 'origin', 'feature');
    clone.write({ 'a.js': clone.read('a.js').replaceAll('  ', '\t').replaceAll('"', "'") });
    clone.git('commit', '-qam', 'Retry requests', '--amend');
    const amended = clone.head();
    expect(await clone.commits()).toEqual([amended]);

    clone.history.play({ do: 'rebase', path: 'a.js' });
    const rebased = clone.head();
    expect(await clone.commits()).toEqual([rebased]);
    expect(clone.record().replacedCommits).toEqual([first, amended]);

    clone.git('reset', '-q', '--hard', first);
    expect(await clone.commits()).toEqual([first]);
    const position = clone.workspace.journal.position();
    clone.git('branch', 'another');
    await clone.commits();
    expect(clone.workspace.journal.position()).toBe(position);
  });

  it('are those that its agent made, and then their squash, which two runs share', async () => {
    const clone = new Clone();
    clone.git('switch', '-qc', 'feature');
    const made: string[] = [];
    await clone.turn(() => {
      made.push(clone.add('a.js', 'const draft = firstTry();\n').commit('Draft'));
      made.push(clone.write({ 'a.js': RETRY }).commit('Retry'));
    });
    await clone.turn(() => clone.write({ 'logo.png': Buffer.from([0, 1, 2]) }), 'two');
    const logo = clone.commit('Logo');
    expect(await clone.commits()).toEqual(made.sort());
    expect(await clone.commits('two')).toEqual([logo]);

    clone.git('switch', '-q', 'main');
    clone.git('merge', '-q', '--squash', 'feature');
    const squash = clone.commit('All of it');
    expect(await clone.commits()).toEqual([squash]);
    expect(await clone.commits('two')).toEqual([squash]);

    clone.git('switch', '-q', 'old');
    // Within one second, the same message would make the same commit.
    clone.git('cherry-pick', '-x', squash);
    expect(await clone.commits()).toEqual([squash, clone.head()].sort());
  });

  it('are each part of work that was committed in parts: lines, a deletion, a renamed file', async () => {
    const clone = new Clone();
    await clone.turn(() => {
      clone.add('a.js', 'hello\n').write({ 'new.js': RETRY });
      rmSync(clone.path('b.js'));
    });
    rmSync(clone.path('new.js'));
    clone.write({ 'retry.js': `// Retries\n${RETRY}` });
    const parts = ['a.js', 'b.js', 'retry.js'].map((path) => {
      clone.git('add', '-A', path);
      clone.git('commit', '-qm', path);
      return clone.head();
    });
    clone.add('a.js', 'hello\n').commit('The same line once more');
    expect(await clone.commits()).toEqual(parts.sort());
  });

  it('are none that share only trivial lines, were pulled, or hold edits between turns', async () => {
    const clone = new Clone();
    clone.git('switch', '-qc', 'feature');
    await clone.turn(() => {
      clone.history.play({ do: 'pull', path: 'src/a.js' });
      clone.add('a.js', RETRY);
    });
    clone.git('checkout', '-q', 'a.js');
    const trivial = `import { wait } from './wait';\nif (late) {\n  return null;\n}\n`;
    clone.add('a.js', `${trivial}console.log("trying once more");\n`).commit('Another way');
    clone.add('b.js', 'const byHand = true;\n');
    await clone.turn(() => clone.add('src/b.js', 'const same = idea();\n'));
    clone.git('checkout', '-q', 'src/b.js');
    clone.commit('By hand');
    clone.asTeammate(`echo 'const same = idea();' >> src/b.js; git commit -qam Same; git push -q`);
    clone.git('pull', '-q', '--no-rebase', '--no-edit', 'origin', 'main');
    // What the run pulled is committed anew here.
    clone.git('reset', '-q', 'old');
    clone.git('commit', '-qm', 'Theirs again', 'src/a.js');
    expect(await clone.commits()).toEqual([]);
    expect(clone.record().replacedCommits).toBeUndefined();
  });

  it('include what a git host squashed them into, and no copy by a teammate', async () => {
    const clone = new Clone();
    clone.git('switch', '-qc', 'feature');
    await clone.turn(() => clone.add('a.js', RETRY));
    const own = clone.commit('Retry');
    clone.git('push', '-q', 'origin', 'feature');
    const squash = 'git fetch -q; git merge -q --squash origin/feature; git commit -q';
    clone.asTeammate(`git switch -qc copy; ${squash} -m Mine; git push -q origin copy`);
    clone.git('fetch', '-q');
    expect(await clone.commits()).toEqual([own]);

    clone.asTeammate(`git switch -q main; ${squash} -m 'Retry (#7)'; git push -q`);
    clone.git('fetch', '-q');
    expect(await clone.commits()).toEqual([clone.head('origin/main')]);
  });

  it('are found with no reflog, and by the next look when the time was up', async () => {
    const clone = new Clone();
    clone.git('config', 'core.logAllRefUpdates', 'false');
    rmSync(clone.path('.git/logs'), { recursive: true });
    await clone.turn(() => clone.add('a.js', RETRY));
    const commit = clone.commit('Retry');
    for (const withinMs of [0, 5, 15, 30]) await linkCommits(clone.workspace, { withinMs });
    expect(await clone.commits()).toEqual([commit]);
  });
});
