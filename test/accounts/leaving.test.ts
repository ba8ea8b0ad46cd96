import { expect, test } from 'vitest';
import { formerName } from '@/lib/domain/identity';
import { tokenAccess } from '@/lib/server/features/accounts/access';
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { refuseEarlierLink } from '@/lib/server/features/accounts/ended';
import { invite } from '@/lib/server/features/accounts/invitations';
import { removeMember } from '@/lib/server/features/accounts/members';
import { ensureUser } from '@/lib/server/features/accounts/operator';
import { createProject } from '@/lib/server/features/accounts/projects';
import { createSession } from '@/lib/server/features/accounts/sessions';
import { createToken } from '@/lib/server/features/accounts/tokens';
import { renameUser } from '@/lib/server/features/accounts/users';
import { auditPeople, listAudit } from '@/lib/server/features/audit/entries';
import { OPERATOR, personAuthor } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { receiveEvents } from '@/lib/server/features/intake/receive';
import { deleteAccount } from '@/lib/server/features/leaving/account';
import { deleteProject } from '@/lib/server/features/leaving/project';
import { sweep, sweepDeletions } from '@/lib/server/features/leaving/sweep';
import { checkIntegrity } from '@/lib/server/features/maintenance/check';
import { holdingCollection } from '@/lib/server/features/maintenance/turns';
import { addTarget } from '@/lib/server/features/notifications/targets';
import { putBlob } from '@/lib/server/store/blobs';
import { database, db } from '@/lib/server/store/db';
import { dataTables } from '@/lib/server/store/db/schema';
import { filesHolding, hashOf, objectsOf, onEachSetUp, put } from '../maintenance/support';
import { event, pausedRun, taskCreated } from '../support/events';
import { newEmail, newTeam, winners } from './team';

type Team = Awaited<ReturnType<typeof newTeam>>;
const TABLES = dataTables();

async function tablesHolding(text: string): Promise<string[]> {
  const found = [];
  for (const { name } of TABLES) {
    const rows = await database().query(`SELECT * FROM "${name}"`);
    if (JSON.stringify(rows).toLowerCase().includes(text.toLowerCase())) found.push(name);
  }
  return found;
}

function latch() {
  let resolve!: () => void;
  const promise = new Promise<void>((given) => (resolve = given));
  return { promise, resolve };
}

/** As if the process were killed at the nth safe point. */
function killedAt(count: number): AbortSignal {
  const throwIfAborted = () => {
    if ((count -= 1) < 0) throw new Error('Killed');
  };
  return { throwIfAborted } as AbortSignal;
}

const subscribe = ({ id }: Team) =>
  addTarget(
    id,
    {
      kind: 'webhook',
      name: 'CI',
      url: 'https://example.com/hook',
      topics: ['approval.requested', 'approval.decided'],
    },
    OPERATOR,
  );
const summaries = async (id: string) =>
  (await listAudit(id, {})).entries.map(({ actorName, summary }) => `${actorName}: ${summary}`);
const record = async (table: 'task' | 'approval', id: string) =>
  JSON.parse((await (db()[table] as any).findFirstOrThrow({ where: { id } })).data);

// The purge finds a project's rows by that column, so a table without one needs a thought.
test("every table is purged by its projectId, or is known to hold nothing of a project's", () => {
  const hasNoProject = TABLES.filter(({ columns }) => !columns.some((c) => c.name === 'projectId'));
  const ofAccounts = ['User', 'BrowserSession', 'Identity', 'OneTimeLink'];
  const ofTheServer = ['KeyPair', 'JobTurn', 'Deletion', 'EndedCredential'];
  const expiring = ['SignInThrottle', 'RateWindow', 'Receipt'];
  const deletedAtOnce = ['Project', 'DeviceCode'];
  expect(hasNoProject.map(({ name }) => name).sort()).toEqual(
    [...ofAccounts, ...ofTheServer, ...expiring, ...deletedAtOnce].sort(),
  );
});

onEachSetUp(() => {
  test('a project goes whole, though writers race it and the purge is killed, and its neighbour stays', async () => {
    const [team, neighbour] = [await newTeam(), await newTeam()];
    await subscribe(team);
    await team.push(...pausedRun({ title: 'Zanzibar launch' }).events, taskCreated('Zanzibar'));
    await neighbour.push(...pausedRun().events);
    await Promise.all([
      put(team.id, 'Zanzibar plans'),
      put(team.id, 'both'),
      put(neighbour.id, 'both'),
    ]);
    await invite(team.id, { email: newEmail(), role: 'member' }, team.admin);

    const [lastByte, started] = [latch(), latch()];
    async function* slow() {
      yield Buffer.from('Zanzibar, ');
      started.resolve();
      await lastByte.promise;
      yield Buffer.from('late');
    }
    const upload = putBlob(team.id, slow(), { hash: hashOf('Zanzibar, late') });
    await started.promise;
    const by = personAuthor(team.admin);
    const [, deletions] = await Promise.all([
      winners(team.push(taskCreated('Zanzibar again')), put(team.id, 'Zanzibar again')),
      winners(deleteProject(team.id, by), deleteProject(team.id, by)),
    ]);
    expect(deletions).toBe(1);
    await expect(tokenAccess(`Bearer ${team.token}`)).rejects.toThrow(`${team.slug} was deleted`);

    await expect(sweep(team.id, killedAt(12))).rejects.toThrow('Killed');
    expect(await holdingCollection(() => sweep(team.id))).toBe(false);
    expect(await objectsOf(team.id)).not.toEqual([]);
    lastByte.resolve();
    await expect(upload).rejects.toThrow('no longer exists');
    await expect(team.push(taskCreated('Zanzibar'))).rejects.toThrow('no longer exists');
    const hourAgo = new Date(Date.now() - 3_600_000);
    await db().deletion.updateMany({ data: { at: hourAgo, sweepAt: hourAgo } });
    await sweepDeletions();

    expect(await db().deletion.count({ where: { sweepAt: { not: null } } })).toBe(0);
    expect(await tablesHolding(team.id)).toEqual(['AuditEntry', 'Deletion', 'EndedCredential']);
    expect(await objectsOf(team.id)).toEqual([]);
    expect(await tablesHolding('Zanzibar')).toEqual([]);
    expect(filesHolding(process.env.WAYPOST_DATA!, 'anzibar')).toEqual([]);
    expect((await summaries(team.id))[0]).toBe(`${team.admin.name}: Deleted the project Shop`);
    expect(await objectsOf(neighbour.id)).toHaveLength(1);
    expect(await db().run.count({ where: { projectId: neighbour.id } })).toBe(1);

    const successor = await createProject({ slug: team.slug }, OPERATOR);
    for (const linked of [team.id, 'unknown'])
      await expect(refuseEarlierLink(successor, linked)).rejects.toThrow('an earlier project');
    for (const linked of [successor.id, null, 'of a server that was set up anew'])
      await refuseEarlierLink(successor, linked);
  });

  test("an account's name and email go from every project that it was in, and its work stays", async () => {
    const [team, left] = [await newTeam(), await newTeam()];
    const email = 'q.lovelace@example.com';
    const lookalike = await team.add('member', `x${email}`);
    await subscribe(team);
    await left.add('member', email);
    let ada = await ensureUser(email, { name: 'Quenby Byron', project: team.slug, role: 'admin' });
    const laptop = async ({ id }: Team) => {
      const { token } = await createToken(id, { name: "Quenby's laptop", user: ada }, OPERATOR);
      return { token, access: await tokenAccess(`Bearer ${token}`) };
    };
    const [here, there] = [await laptop(team), await laptop(left)];
    await receiveEvents(there.access, pausedRun({ person: 'Quenby Byron' }).events);
    await removeMember({ projectId: left.id, userId: ada.id }, OPERATOR);
    await invite(left.id, { email, role: 'viewer' }, left.admin);
    await createSession(ada.id);

    const own = pausedRun({ person: 'quenby-in-git', machine: 'quenbys-mac' });
    const [decided, open] = [pausedRun(), pausedRun()];
    const [claimed, assigned, others] = [taskCreated(), taskCreated(), taskCreated()];
    const actor = { kind: 'person', name: 'quenby-in-git' } as const;
    const comment = event(
      'comment.added',
      claimed.stream,
      { subject: 'task', body: 'Mine' },
      { actor },
    );
    await team.push(...decided.events, ...open.events, claimed, assigned, others);
    await receiveEvents(here.access, [...own.events, comment]);
    const approve = async (user: typeof ada | Team['admin'], { approvalId }: typeof open) =>
      runDecision(await team.as(user), { type: 'approval.decide', approvalId, choice: 'approve' });
    await approve(ada, decided);
    await renameUser(ada.id, 'Quenby King');
    ada = { ...ada, name: 'Quenby King' };
    const rule = {
      stage: '*',
      role: 'member',
      required: 2,
      forbidSelf: false,
      forbidBypass: true,
    } as const;
    const approvers = [ada.id, team.admin.id, lookalike.id];
    await saveRule(team.id, { rule: { ...rule, approvers } }, OPERATOR);
    await approve(ada, open);
    await runDecision(here.access, {
      type: 'task.claim',
      taskId: claimed.stream,
      holder: 'claude',
    });
    await runDecision(team.agent, { type: 'task.claim', taskId: others.stream, holder: 'claude' });
    await runDecision(await team.as(team.admin), {
      type: 'task.reassign',
      taskId: assigned.stream,
      holder: 'Quenby King',
    });

    await deleteAccount(ada.id, personAuthor(ada));
    await expect(sweep(ada.id, killedAt(3))).rejects.toThrow('Killed');
    await sweepDeletions({ all: true });

    const alias = formerName(ada.id);
    expect(await tablesHolding('quenby')).toEqual([]);
    expect(filesHolding(process.env.WAYPOST_DATA!, 'uenby')).toEqual([]);
    expect(await tablesHolding(` ${email}`)).toEqual([]);
    expect(await tablesHolding(`"${email}`)).toEqual([]);
    await expect(tokenAccess(`Bearer ${here.token}`)).rejects.toThrow('account was deleted');
    expect(await summaries(team.id)).toEqual(
      expect.arrayContaining([
        `${alias}: Deleted their account`,
        `${alias}: Approved stage plan of run ${decided.runId.slice(0, 8)}`,
        `Server operator: Added ${alias} as admin`,
        `Server operator: Added x${email} as member`,
        `Waypost: Released the claim of ${alias} on task ${assigned.stream.slice(0, 8)}`,
      ]),
    );
    expect(await auditPeople(team.id)).toContainEqual({ id: ada.id, name: alias });
    expect(await record('approval', decided.approvalId)).toMatchObject({
      status: 'approved',
      decision: { by: { name: alias } },
    });
    const tasks = await Promise.all(
      [claimed, assigned, others].map(({ stream }) => record('task', stream)),
    );
    expect(tasks.map(({ claim }) => claim?.holder)).toEqual([undefined, undefined, 'claude']);
    expect(await db().run.findFirst({ where: { id: own.runId } })).toMatchObject({ person: alias });
    expect(await checkIntegrity([team.agent.project])).toMatchObject({ problems: [] });

    // The same address again is another person, whom the rule does not name.
    const again = await team.add('admin', email);
    expect(await approve(again, open)).toMatchObject({ ok: false, code: 'forbidden' });
    await approve(team.admin, open);
    expect(await record('approval', open.approvalId)).toMatchObject({ status: 'open' });
    await sweep(ada.id);
    expect(await summaries(team.id)).toContain(`Server operator: Added ${email} as admin`);
  });

  test("a name that others' agents go by is not the leaver's to take along", async () => {
    const team = await newTeam();
    const leaver = await ensureUser(newEmail(), { name: 'Claude Monet', project: team.slug });
    await createToken(team.id, { name: 'claude', user: leaver }, OPERATOR);
    const created = taskCreated();
    const taskId = created.stream;
    await team.push(created);
    await runDecision(team.agent, { type: 'task.claim', taskId, holder: 'claude' });

    await deleteAccount(leaver.id, OPERATOR);
    await sweep(leaver.id);
    expect(await record('task', taskId)).toMatchObject({ claim: { holder: 'claude' } });
  });

  test('the last admin and the last owner stay, also when two try at once', async () => {
    const team = await newTeam();
    await expect(deleteAccount(team.admin.id, OPERATOR)).rejects.toThrow(
      `last admin of ${team.slug}`,
    );
    const second = await team.add('admin');
    const both = (...users: { id: string }[]) =>
      winners(...users.map(({ id }) => deleteAccount(id, OPERATOR)));
    expect(await both(team.admin, second)).toBe(1);
    const owner = () => ensureUser(newEmail(), { owner: true });
    expect(await both(await owner(), await owner())).toBe(1);
    expect(await both(team.developer, team.developer)).toBe(1);
  });
});
