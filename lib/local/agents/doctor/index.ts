import { CLIENT_NAMES } from '@/lib/domain/clients';
import { formatAgo } from '@/lib/domain/format';
import { plural } from '@/lib/domain/text';
import { loadSettings, SETTINGS_FILE } from '../../store/settings';
import { howToJoin } from '../../store/settings/server';
import { gitInfo } from '../../store/workspace/git';
import type { Workspace } from '../../store/workspace/workspace';
import { workspaceStatus, type WorkspaceStatus } from '../../sync/status';
import { isInside } from '../../system/paths';
import { spaceUse } from '../../work/space/usage';
import {
  describeCostliest,
  describeUse,
  isOverBudget,
  OVER_BUDGET_HINT,
} from '../../work/space/wording';
import { faultLog, readFaults } from '../hooks/fault-log';
import { check, type Check, type Finding } from './check';
import { checkGuards } from './guards';
import { onNetworkDisk } from './machine';
import { checkProfiles } from './profiles';
import { checkClient } from './wiring';

export type { Check };

const RECENT_MS = 86_400_000;

function checkWorkspace({ root, home, isSpooling }: Workspace): Finding[] {
  const { branch } = gitInfo(root);
  const findings: Finding[] = [{ status: 'ok', message: branch ? `${root} (${branch})` : root }];
  if (isSpooling) {
    findings.push({
      status: 'warning',
      message: `${home} cannot be written, so work waits in .waypost/spool.`,
      hint: 'Outside a sandbox, set WAYPOST_HOME to a folder that you can write.',
    });
  }
  return findings;
}

function checkJournal(workspace: Workspace): Finding[] {
  const { journal } = workspace;
  const message = `${plural(journal.count('run'), 'run')} in ${journal.path}`;
  return [{ status: 'ok', message }, ...onNetworkDisk(workspace)];
}

async function checkSettings(workspace: Workspace): Promise<Finding[]> {
  const { warnings, file } = await loadSettings(workspace);
  if (warnings.length > 0) return warnings.map((message) => ({ status: 'warning', message }));
  return [{ status: 'ok', message: file ? `${SETTINGS_FILE} is valid.` : 'The defaults apply.' }];
}

async function checkLink(
  workspace: Workspace,
  { linked, problem, server, project }: WorkspaceStatus,
): Promise<Finding> {
  if (problem) return { status: 'problem', ...problem };
  if (linked) return { status: 'ok', message: `Connected to ${server}/${project}` };
  const { offer, hint } = await howToJoin(workspace);
  return offer
    ? { status: 'warning', message: 'Not joined yet. Everything stays on this machine.', hint }
    : { status: 'off', message: 'No server. Everything stays on this machine.', hint };
}

function checkOutbox(status: WorkspaceStatus): Finding[] {
  const { pendingEvents, pendingUploads, failedUploads } = status;
  const refused = status.refused.filter(({ state }) => state !== 'superseded');
  const findings: Finding[] = [];
  if (pendingEvents + pendingUploads > 0) {
    const message = `${plural(pendingEvents, 'event')} and ${plural(pendingUploads, 'upload')} not sent yet.`;
    const hint = status.problem ? 'They are kept here until the link works.' : 'Run: waypost sync';
    findings.push({ status: 'warning', message, hint });
  }
  if (refused.length + failedUploads.length > 0) {
    const message = `The server did not take ${plural(refused.length, 'event')} and ${plural(failedUploads.length, 'upload')}.`;
    findings.push({ status: 'problem', message, hint: 'See which, and why: waypost status' });
  }
  return findings.length > 0 ? findings : [{ status: 'ok', message: 'Everything is sent.' }];
}

async function checkServer(workspace: Workspace): Promise<Check[]> {
  const outbox: Check[] = [];
  const link = await check('link', async () => {
    const status = await workspaceStatus(workspace);
    if (status.linked) outbox.push(...(await check('outbox', () => checkOutbox(status))));
    return [await checkLink(workspace, status)];
  });
  return [...link, ...outbox];
}

async function checkSpace(workspace: Workspace): Promise<Finding[]> {
  const use = await spaceUse(workspace);
  const costliest = describeCostliest(use);
  const message = `${describeUse(use)}.${costliest && ` Costliest: ${costliest}`}`;
  if (isOverBudget(use)) return [{ status: 'warning', message, hint: OVER_BUDGET_HINT }];
  return [{ status: 'ok', message }];
}

function checkHookFaults({ root, env }: Workspace): Finding[] {
  const faults = readFaults(env).filter(
    ({ at, folder }) => Date.now() - Date.parse(at) < RECENT_MS && isInside(root, folder),
  );
  const last = faults.at(-1);
  if (!last) return [];
  return [
    {
      status: 'warning',
      message: `${plural(faults.length, 'fault')} in the last day. The latest (${last.source}, ${formatAgo(last.at)}): ${last.message}`,
      hint: `${last.hint ?? ''} All of them are in ${faultLog(env)}`.trim(),
    },
  ];
}

/** Looks at everything that has to work for agents' work to be recorded. It changes nothing. */
export async function diagnose(workspace: Workspace): Promise<Check[]> {
  const journal = await check('journal', () => checkJournal(workspace));
  const hasJournal = journal.every(({ status }) => status !== 'problem');
  const groups = await Promise.all([
    check('workspace', () => checkWorkspace(workspace)),
    journal,
    check('space', () => checkSpace(workspace)),
    check('settings', () => checkSettings(workspace)),
    check('guards', () => checkGuards(workspace)),
    checkProfiles(workspace),
    // The outbox is part of the journal.
    hasJournal ? checkServer(workspace) : [],
    ...CLIENT_NAMES.map((name) => check(name, () => checkClient(workspace, name))),
    check('hooks', () => checkHookFaults(workspace)),
  ]);
  return groups.flat();
}
