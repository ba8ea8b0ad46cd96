// A linked project whose admin sets guards and answers as the pages do.
import { saveRule } from '@/lib/server/features/accounts/approval-rules';
import { personAccess } from '@/lib/server/features/accounts/access';
import { changeGuard } from '@/lib/server/features/accounts/guards';
import { OPERATOR } from '@/lib/server/features/audit/record';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { STRICT, strictTeam } from '../../promise/team';
import { startProxy } from '../../support/proxy';
import { waitFor, type Sandbox } from '../../support/sandbox';

export async function guardedTeam(box: Sandbox) {
  const { project, serverUrl, mate, setRule } = await strictTeam();
  await setRule({ required: 1, forbidSelf: false, forbidBypass: false });
  const proxy = await startProxy(Number(new URL(serverUrl).port));
  await box.link({ url: proxy.url, project: project.slug, token: project.token });
  const open = async (): Promise<any[]> => (await project.api('/approvals?status=open')).approvals;
  const decide = async (command: object, user = mate) =>
    runDecision((await personAccess(user, project.slug))!, command as any);
  return {
    project,
    proxy,
    open,
    decide,
    addGuard: (after: any) => changeGuard(project.id, { after }, OPERATOR),
    addRule: (rule: object) =>
      saveRule(project.id, { rule: { ...STRICT, ...rule } as any }, OPERATOR),
    /** The open ask whose call has these words. */
    asked: (words = '') =>
      waitFor(
        async () => (await open()).find(({ call }) => JSON.stringify(call).includes(words)),
        `an ask about ${words}`,
        30_000,
      ),
    answer: ({ id }: any, choice = 'approve', comment?: string, user = mate) =>
      decide({ type: 'approval.decide', approvalId: id, choice, comment }, user),
  };
}
