// A project under the strict rule, with people who answer as the pages do and laptops that run the CLI.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll } from 'vitest';
import { personAccess } from '@/lib/server/features/accounts/access';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { createToken } from '@/lib/server/features/accounts/tokens';
import type { User } from '@/lib/server/features/accounts/users';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { closeDatabase } from '@/lib/server/store/db';
import { mark, Pipeline } from '../runner/pipeline';
import { startServer, type TestServer } from '../support/server';
import { newPerson, newProject } from '../support/team';

export const STRICT = {
  stage: '*',
  approvers: [],
  role: 'member',
  required: 2,
  forbidSelf: true,
  forbidBypass: true,
};
export const BUILD = { name: 'build', run: 'echo built >> file', approval: true };
export const SHIP = { name: 'ship', run: mark('ship') };

let server: TestServer;

/** Teams are made on the latest one, whose database this process opens too. */
export async function startTeamServer() {
  server = await startServer();
  delete process.env.DATABASE_URL;
  process.env.WAYPOST_DATA = server.dataDir;
  return server;
}

export function useServer() {
  beforeAll(async () => void (await startTeamServer()));
  afterAll(async () => {
    await closeDatabase();
    await server.stop();
  });
  return {
    get url() {
      return server.url;
    },
    get port() {
      return server.port;
    },
  };
}

export async function strictTeam() {
  const project = await newProject(server.url);
  const mate = await newPerson(project.slug, 'member', 'Demo Teammate');
  const setRule = (changes: object = {}) =>
    saveRule(project.id, { rule: { ...STRICT, ...changes } as any, replaces: '*' }, OPERATOR);
  await setRule();
  const tokenOf = async (user: User) =>
    (await createToken(project.id, { name: 'laptop', user }, OPERATOR)).token;
  const linkTo = (token: string) => ({
    WAYPOST_URL: server.url,
    WAYPOST_PROJECT: project.slug,
    WAYPOST_TOKEN: token,
    WAYPOST_SHARE_FILES: '1',
  });
  const openApproval = async () => (await project.api('/approvals?status=open')).approvals[0];
  const answer = async (user: User, choice = 'approve') => {
    const command = {
      type: 'approval.decide',
      approvalId: (await openApproval()).id,
      choice,
      comment: 'Noted',
    };
    return runDecision((await personAccess(user, project.slug))!, command as any);
  };
  return {
    project,
    mate,
    serverUrl: server.url,
    setRule,
    tokenOf,
    linkTo,
    openApproval,
    answer,
    /** Both of the people who may. */
    async approve() {
      for (const user of [project.admin, mate]) await answer(user);
    },
    /** Nothing is sent in the background, so a test decides what the server has heard. */
    laptop(stages: object[] = [BUILD, SHIP], { token = project.token as string } = {}) {
      const box = new Pipeline(stages);
      Object.assign(box.env, token && linkTo(token), { WAYPOST_BACKGROUND_SYNC: '0' });
      return box;
    },
    /** Pushes events as given, and returns each one's result. */
    async push(
      token: string,
      stream: string,
      ...drafts: { type: string; data?: object; id?: string }[]
    ) {
      const envelope = {
        stream,
        at: new Date().toISOString(),
        actor: { kind: 'person', name: 'Demo Admin' },
      };
      const events = drafts.map((draft) => ({ id: randomUUID(), data: {}, ...envelope, ...draft }));
      const response = await fetch(`${server.url}/api/v1/projects/${project.slug}/events`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify({ events }),
      });
      return ((await response.json()) as any).results as { status: string; reason?: string }[];
    },
  };
}

/** Runs a command that must end at a pause, and sends what it did. Returns the run's id. */
export async function pause(box: Pipeline, ...args: string[]): Promise<string> {
  await box.exits(3, ...(args.length > 0 ? args : ['run', 'p', 'task']), '--no-wait');
  await box.ok(['sync']);
  return (await box.json(['runs', 'list']))[0].id;
}
