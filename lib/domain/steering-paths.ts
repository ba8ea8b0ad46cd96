// The files that steer checks, pipelines or agents. Case is ignored, as some file systems ignore it.
import { CLIENTS } from './clients';

export const anyOf =
  (...patterns: RegExp[]) =>
  (path: string): boolean =>
    patterns.some((pattern) => pattern.test(path));

const isCi = anyOf(
  /(^|\/)\.(github|gitea|forgejo)(\/(workflows|actions)(\/|$)|$)/i,
  /(^|\/)\.(circleci|buildkite|woodpecker|teamcity|tekton|semaphore|azure-pipelines|gitlab\/ci)(\/|$)/i,
  /\.gitlab-ci\.ya?ml$/i,
  /(^|\/)\.?(travis|drone|cirrus|woodpecker|appveyor|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml$/i,
  /(^|\/)(azure-pipelines[^/]*\.ya?ml|Jenkinsfile[^/]*|CODEOWNERS)$/i,
);

const isGitHook = anyOf(
  /(^|\/)\.(husky|githooks)(\/|$)/i,
  /(^|\/)(\.pre-commit-config|\.?lefthook)\.ya?ml$/i,
);

// Whole folders, so that a client's new kind of file is covered, and so is a link in a folder's place.
const CLIENT_FOLDERS = Object.values(CLIENTS)
  .flatMap(({ hooksFile, mcpFile, skillFile }) => [hooksFile, mcpFile, skillFile])
  .map((path) => path.split('/')[0]);

const isAgentInstructions = anyOf(
  /(^|\/)(AGENTS?|CLAUDE|GEMINI|MEMORY)(\.(local|override))?\.md$/i,
  /(^|\/)\.((cursor|windsurf|cline)rules|windsurf|roo|continue|aider\.conf\.yml)(\/|$)/i,
  /(^|\/)\.github\/(copilot-instructions\.md|(instructions|prompts|agents)\/)/i,
  /(^|\/)\.vscode\/mcp\.json$/i,
);

const isProfile = anyOf(/(^|\/)\.waypost(\/agents(\/|$)|$)/i);
const isSettings = anyOf(/(^|\/)waypost\.config\.json$/i);

/** What the file has a say in, if it steers checks, pipelines or agents. */
export function whatItSteers(path: string): string | undefined {
  if (isCi(path)) return 'CI';
  if (isGitHook(path)) return 'git hooks';
  if (isProfile(path)) return 'a pipeline’s profile';
  if (isSettings(path)) return 'Waypost’s settings';
  const names = path.toLowerCase().split('/');
  if (isAgentInstructions(path) || names.some((name) => CLIENT_FOLDERS.includes(name))) {
    return 'agents’ settings or instructions';
  }
  return undefined;
}
