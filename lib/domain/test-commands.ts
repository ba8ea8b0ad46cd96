// Tells a command line that runs tests, and how they went.

/** `masked` if the line's exit code need not be the tests', as in `npm test | tail`. */
export type TestRun = 'plain' | 'masked';

const WRAPPERS =
  /^(?:\w+=\S*|time|env|nice|sudo|timeout +\S+|npx(?: +-\S+)*|bunx|(?:uv|poetry|pipenv|pdm|hatch) +run|(?:bundle|pnpm|npm|yarn) +exec(?: +--)?|python[\d.]* +-m) +/;

const RUNNERS = [
  /^(npm|pnpm|yarn|bun)( +(-\S+|(--filter|--prefix|-[CFw]|workspace) +[^\s-]\S*))* +(run +)?(t|test|tests|e2e|vitest|jest)(:\S+)?( |$)/,
  /^(vitest|jest|mocha|ava|pytest|unittest|tox|nox|rspec|phpunit|pest|ctest|bats|gotestsum)( |$)/,
  /^(go|cargo|dotnet|swift|deno|mix|flutter|dart|zig|bazel|playwright|rails|composer|stack|cabal|sbt) +test( |$)/,
  /^(make|just|task|rake|mvnw?|gradlew?)( +\S+)* +(\S*:)?tests?( |$)/,
  /^(cargo +nextest +run|cypress +run|php +artisan +test|python[\d.]* +manage\.py +test)( |$)/,
  /^node( +-\S+)* +--test( |$)/,
];

function runsTests(command: string): boolean {
  let rest = command.replace(/^[\s({]+|[\s)}]+$/g, '');
  while (WRAPPERS.test(rest)) rest = rest.replace(WRAPPERS, '');
  const line = rest.replace(/^\S*\//, '');
  return !/ --(version|help)\b/.test(line) && RUNNERS.some((runner) => runner.test(line));
}

export function testRunOf(commandLine: string): TestRun | undefined {
  // What is quoted, or follows in a here-document, is an argument and no command.
  const bare = commandLine
    .replace(/<<-? *['"]?(\w+)[^]*?(\n\s*\1\b|$)/g, '')
    .replace(/'[^']*'|"[^"]*"/g, '""')
    .replace(/\\\n|\d?>&\d|&>/g, ' ')
    .trim();
  // Commands and what joins them, in turn.
  const parts = bare.split(/(&&|\|\||[|;&\n])/);
  const at = parts.findIndex((part, index) => index % 2 === 0 && runsTests(part));
  if (at < 0) return undefined;
  const joins = parts.slice(at + 1).filter((_part, index) => index % 2 === 0);
  return joins.every((join) => join === '&&') ? 'plain' : 'masked';
}

/** What the usual runners' summaries say. Undefined if the output has none. */
export function testsPassed(output: string): boolean | undefined {
  const failure =
    /\b[1-9]\d* (failed|failing|fail|failures?|errors?)\b|^\W{0,80}(FAIL|FAILED|not ok)\b|^\W{0,80}fail [1-9]/m;
  if (failure.test(output)) return false;
  return (
    /\b[1-9]\d* (passed|passing|pass)\b|^\W{0,80}(PASS|OK|ok)\b|^\W{0,80}fail 0|\b0 failures\b/m.test(
      output,
    ) || undefined
  );
}
