import { expect, test } from 'vitest';
import { faultOfGuard } from './check';
import { redactionHidesCommand } from './hidden-commands';
import { guardsMet } from './match';
import { READY_SETS } from './ready-sets';

const GUARDS = [
  { name: 'force-push', command: ['git push --force*', 'git push -f'] },
  { name: 'remove', command: ['rm -rf', './deploy.sh', 'kubectl --context=prod'] },
  { name: 'migrations', path: ['db/migrations/**', '*.pem', '~/.ssh'] },
  { name: 'production', tool: ['mcp__prod__*'] },
];
const met = (command, guards = GUARDS) => guardsMet(guards, { command }, '/data/home');

test.each([
  'git push --force',
  'git push origin main --force-with-lease=main',
  'git -C repo push -uf origin',
  '/usr/bin/git push -f',
  'GIT push -f',
  `g"i"t pu\\sh '-f'`,
  `$'\\x67it' push -f`,
  'git push \\\n  -f',
  'npm test && git push -f || true',
  'ls\ngit push -f &',
  '(cd a; { git push -f; }) > log',
  'if false; then :; else git push -f; fi',
  'while git push -f; do :; done',
  'case x in y) git push -f;; esac',
  'echo "$(git push -f)"',
  'echo `git push -f`',
  'diff <(git push -f) a',
  'echo ${X:-$(git push -f)}',
  'cat <<EOF\n$(git push -f)\nEOF',
  'X=$(git push -f)',
  'A=1 git push -f',
  '! time git push -f',
  'sudo -u deploy env A=1 nice -n 5 timeout -k 1 5 nohup git push -f',
  'command git push -f',
  `sh -c 'git push -f'`,
  `bash -o pipefail -lc "sh -c 'git push -f'"`,
  `bash -c 'git "$@"' _ push -f`,
  `env -S 'git push -f'`,
  `su deploy -c 'git push -f'`,
  `eval "git push" -f`,
  `echo 'git push -f' | tee log | sh`,
  `printf '%s\\n' 'git push -f' | sudo bash`,
  `bash <<'EOF'\nls\ngit push -f\nEOF`,
  `cat <<EOF | sh\ngit push -f\nEOF`,
  `sh <<< 'git push -f'`,
  `source <(echo git push -f)`,
  `trap 'git push -f' EXIT`,
  'echo -f | xargs git push',
  'ls | xargs -I {} git push -f {}',
  'find . -name .git -execdir git push -f \\;',
  `ssh -p 22 host 'cd app && git push -f'`,
  'docker exec -it box git push -f',
  'kubectl exec -n a pod -- git push -f',
  `watch -n 1 'git push -f'`,
  `tmux new -d 'git push -f'`,
  `git rebase --exec 'git push -f' main`,
  'git submodule foreach git push -f',
  `git -c alias.p='push -f' p`,
  'F=--force; git push $F',
  'export C="git push -f"; $C',
  'A=(push -f); git "${A[@]}"',
  'for f in -n -f; do git push $f; done',
  'g() { git "$@"; }; g push -f',
  `alias g='git push'; g -f`,
  '$(which git) push $(echo -f)',
  '$GIT push -f',
  '$SUDO git push -f',
  '/usr/bin/gi? push -f',
  'git${IFS}push${IFS}-f',
  '{git,push,-f}',
  'git push --{force,verbose}',
  'sudo -i <<EOF\ngit push -f\nEOF',
  'while read -r line; do $line; done <<< "git push -f"',
  `bash -c 'GIT_TRACE=1 git push -f'`,
  `eval 'A=1; git push -f'`,
  `ssh -o BatchMode=yes host 'A=1 git push -f'`,
  'sshpass -e ssh host git push -f',
  'npx concurrently "npm test" "git push -f"',
  'git push "unclosed',
  'if git status; then',
  `${'$('.repeat(5000)}git status`,
  `${'sudo '.repeat(50)}git push -f`,
])('meets a guard: %.80s', (line) => expect(met(line)).toContain('force-push'));

test.each([
  '',
  'git push',
  'git push origin "$BRANCH"',
  'git push -u origin $(git branch --show-current)',
  'git push --follow-tags',
  'git push && git fetch -f',
  'git log --grep="push -f"',
  'git commit -m "never git push --force"',
  `git commit -m "$(cat <<'EOF'\nDo not git push -f\nEOF\n)"`,
  `cat > notes.md <<'EOF'\n$(git push -f)\nEOF`,
  `echo 'git push -f'`,
  'echo git push -f',
  'sudo echo git push -f',
  `sh -c 'echo "git push -f"'`,
  'ls # git push -f',
  'grep -r "git push -f" . | wc -l',
  'legit push -f',
  'command -v deploy.sh',
  'cat deploy.sh',
  'rm -r a',
  'echo "unclosed',
  'for f in {1..500}; do git add $f; done',
  'waypost note --done "Ready to approve"',
  'cat waypost.config.json .claude/settings.json',
  'git add waypost.config.json && git commit -m "Add waypost.config.json"',
  'cd .claude/worktrees/a && npm test',
  'cd /data/home/worktrees/app-1 && npm test',
  'waypost ask "Ship it?" --choice approve --choice reject',
  'waypost artifact link https://example.com',
  'waypost --json task add login',
  'git --no-pager -C . diff waypost.config.json',
  'gh pr create --body "Adds a guard to waypost.config.json"',
  'prettier --check waypost.config.json',
  'cd .claude && ls 2>/dev/null',
  'find .claude -type f | sort',
  `find . -type f -not -path './.claude/*' | xargs wc -l`,
  'rsync -a --exclude=.claude --exclude .codex . /tmp/copy',
  'cp plan.md /data/home/repositories/a/scratch/run/',
])('meets none: %s', (line) => expect(met(line)).toEqual([]));

test.each([
  'rm -fr a',
  'rm -r -f a',
  'bash scripts/deploy.sh',
  'kubectl get pods --context prod',
  'kubectl --context=PROD get pods',
])('reads flags and programs in their other forms: %s', (line) =>
  expect(met(line)).toEqual(['remove']),
);

test.each([
  'waypost join -y',
  'waypost admin project delete shop --yes',
  ...['approve last', 'answer last yes', 'unlink', 'logout', 'disconnect claude', 'link other'].map(
    (rest) => `waypost --json ${rest}`,
  ),
  'npx -y waypost@latest approve last',
  'node dist/cli/waypost.cjs unlink',
  'waypost -w . prompts on',
  'npm uninstall -g waypost',
  'echo {} > .claude/./settings.json',
  'cd .claude && echo {} > settings.json',
  'rm $(find .claude -type f)',
  'git diff --output=waypost.config.json',
  'git rm --ignore-unmatch waypost.config.json',
  'rm /data/home/worktrees/../tokens.json',
  'echo {} > waypost.config.json',
  'echo {} | tee sub/waypost.config.json',
  'sed -i s/a/b/ .claude/settings.json',
  'rm -r .codex',
  'cd .gemini/ && rm settings.json',
  'git checkout HEAD~3 -- .cursor/hooks.json',
  `python3 - <<EOF\nopen('waypost.config.json', 'w')\nEOF`,
  `sh -c 'mv waypost.config.json a'`,
  'rm "$WAYPOST_HOME"/repositories/*/guards.json',
  'sqlite3 /data/home/repositories/a/journal.db',
])('guards a way round, while any guard exists: %s', (line) => {
  expect(met(line)).toEqual(['waypost']);
  expect(met(line, [])).toEqual([]);
});

test.each([
  [{ paths: ['db/migrations/2/up.sql'] }, ['migrations']],
  [{ paths: ['DB/Migrations/a.sql'] }, ['migrations']],
  [{ paths: ['keys/a.pem'] }, ['migrations']],
  [{ paths: ['~/.ssh/config'] }, ['migrations']],
  [{ paths: ['src/db/migrations/a.sql', 'db/migrations.md'] }, []],
  [{ paths: ['.claude/settings.local.json'] }, ['waypost']],
  [{ paths: ['.claude/skills/a/SKILL.md'] }, []],
  [{ paths: ['/data/home/worktrees/app-1/a.ts', '~/.local/share/waypost/worktrees/b/a.ts'] }, []],
  [{ paths: ['/data/home/worktrees/app-1/waypost.config.json'] }, ['waypost']],
  [{ tools: ['mcp_prod_query', 'mcp__prod__query'] }, ['production']],
  [{ tools: ['mcp__preprod__query'] }, []],
])('matches paths and tools: %j', (call, names) => expect(guardsMet(GUARDS, call)).toEqual(names));

test.each([
  ['git push origin +main', ['history']],
  ['git clean -xdf', ['history']],
  ['git branch -d merged', []],
  ['pnpm -r publish', ['publish']],
  ['npx vercel@latest --prod', ['publish']],
  ['python -m twine upload dist/*', ['publish']],
  ['terraform plan', []],
  ['terraform apply -destroy', ['publish', 'destructive']],
  ['psql "$URL" -c "Drop\ttable users"', ['destructive']],
  ['echo "DELETE FROM users" | mysql shop', ['destructive']],
  ['docker compose exec db psql <<EOF\nTRUNCATE users;\nEOF', ['destructive']],
  ['psql -c "select * from dropped"', []],
  [`docker exec -i db sh -c 'psql shop' <<EOF\nDROP TABLE users;\nEOF`, ['destructive']],
  [`bash <<EOF\npsql -l\necho drop it\nEOF`, []],
  ['$PYTHON -m pip install a && $COMPOSE up', []],
  ['"$HELM_BIN" install a', ['publish']],
  ['aws rds delete-db-instance', ['destructive']],
])('the ready sets: %s', (line, names) => {
  const guards = READY_SETS.map(({ guard }) => guard);
  expect(guards.map(faultOfGuard)).toEqual([undefined, undefined, undefined]);
  expect(met(line, guards)).toEqual(names);
});

test.each([
  [`echo "password='a1b2$(reboot)'"; git push -f`, true],
  [`ssh host PGPASSWORD='a1b2c3;reboot' psql`, true],
  [`PGPASSWORD='a1b2c3;reboot' psql`, false],
  ['PGPASSWORD=a1b2c3d4 psql; reboot', false],
])('tells whether redaction would hide a command: %s', (line, hides) =>
  expect(redactionHidesCommand(line, [])).toBe(hides),
);

test('a line that is made to be slow is guarded by what it names', () => {
  const doubling = `A=xx; ${'A=$A$A; '.repeat(60)}`;
  expect(met(`${doubling} git status`)).toContain('force-push');
  expect(met(`f() { f "$@" a; f "$@" b; f "$@" c; }; f; ls`)).toEqual([]);
});
