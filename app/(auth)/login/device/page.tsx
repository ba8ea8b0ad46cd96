import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import { Form } from '@/components/forms/form';
import { AuthCard } from '@/components/settings/auth-parts';
import { Button, ButtonLink } from '@/components/ui/button';
import { Facts } from '@/components/ui/facts';
import { Field, Input, Select } from '@/components/ui/field';
import { ErrorNotice, Notice, type Problem } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { hasRole } from '@/lib/domain/approval-rules';
import { isWaypostError } from '@/lib/domain/errors';
import { DEVICE_PAGE } from '@/lib/protocol/joining';
import {
  CODE_IS_SPENT,
  findDeviceCode,
  type Answerer,
  type Asked,
} from '@/lib/server/features/accounts/device-codes';
import { wasDeletedFor } from '@/lib/server/features/accounts/ended';
import { projectsOf, type Project } from '@/lib/server/features/accounts/projects';
import { clientAddress } from '@/lib/server/http/auth/origin';
import { requireUser } from '@/lib/server/http/auth/page';
import { queryValue, type QueryProps } from '../../query';
import { confirmCode, denyCode, enterCode } from './actions';

export const metadata = { title: 'Confirm a code' };

function CodeEntry({ problem }: { problem?: Problem }): ReactNode {
  return (
    <AuthCard title="Enter your code" description="waypost join shows it in your terminal.">
      <ErrorNotice error={problem} />
      <Form name="code" action={enterCode} submitLabel="Continue" layout="wide" asks>
        <Field label="Code">
          <Input
            name="code"
            data-secret
            required
            autoFocus
            autoComplete="off"
            autoCapitalize="characters"
            spellCheck={false}
            placeholder="XXXX-XXXX"
            className="font-mono uppercase"
          />
        </Field>
      </Form>
    </AuthCard>
  );
}

function Deny({ asked, label }: { asked: Asked; label: string }): ReactNode {
  return (
    <Form name="code.deny" action={denyCode} submitLabel={label} layout="wide" quiet>
      <input type="hidden" name="code" value={asked.userCode} />
    </Form>
  );
}

function SwitchAccount({ asked, email }: { asked: Asked; email: string }): ReactNode {
  const comeBack = new URLSearchParams({ next: `${DEVICE_PAGE}?code=${asked.userCode}` });
  return (
    <form
      method="post"
      action={`/api/auth/sign-out?${comeBack}`}
      className="flex items-center justify-between gap-2 border-t pt-4 text-xs text-muted"
    >
      <span className="min-w-0 wrap-anywhere">Signed in as {email}</span>
      <Button type="submit" size="sm" variant="ghost">
        Switch account
      </Button>
    </form>
  );
}

function Confirmation({
  asked,
  answerer: { user, address },
  choices,
}: {
  asked: Asked;
  answerer: Answerer;
  choices: [Project, ...Project[]];
}): ReactNode {
  const [first, second] = choices;
  return (
    <AuthCard
      title={second ? 'Let this machine join a project?' : `Let this machine join ${first.name}?`}
      description={`It gets an agent’s token, which reads the project and sends work as ${user.name}. It cannot approve or delete.`}
    >
      <p className="rounded-lg border bg-subtle py-3 text-center font-mono text-2xl font-semibold tracking-widest">
        {asked.userCode}
      </p>
      <Facts
        facts={{
          Machine: asked.machine,
          Folder: asked.folder || undefined,
          Asked: (
            <>
              <Time at={asked.askedAt} /> from {asked.address}
            </>
          ),
        }}
      />
      <Notice tone="warning" title="Confirm only a code that your own terminal shows.">
        If someone sent you this link or code, deny it: they would get access in your name.
        {asked.address !== address && ` This browser is at another address, ${address}.`}
      </Notice>
      <div className="flex flex-col gap-2">
        <Form name="code.confirm" action={confirmCode} submitLabel="Confirm" layout="wide">
          <input type="hidden" name="code" value={asked.userCode} />
          {second ? (
            <Field label="Project">
              <Select name="project" data-secret required>
                <option value="">Choose one</option>
                {choices.map(({ slug, name }) => (
                  <option key={slug} value={slug}>
                    {name} ({slug})
                  </option>
                ))}
              </Select>
            </Field>
          ) : (
            <input type="hidden" name="project" value={first.slug} />
          )}
        </Form>
        <Deny asked={asked} label="Deny" />
      </div>
      <SwitchAccount asked={asked} email={user.email} />
    </AuthCard>
  );
}

async function Answer({
  asked,
  answerer,
}: {
  asked: Asked;
  answerer: Answerer;
}): Promise<ReactNode> {
  const { user } = answerer;
  if (asked.state === 'taken' || asked.state === 'expired')
    return <CodeEntry problem={CODE_IS_SPENT} />;
  if (asked.state === 'denied') {
    return (
      <AuthCard title="Denied" description="The machine got nothing, and the code no longer works.">
        <ButtonLink href="/">Go to the dashboard</ButtonLink>
      </AuthCard>
    );
  }
  const seats = (await projectsOf(user.id)).filter(({ slug }) => slug === (asked.project ?? slug));
  if (asked.state === 'confirmed') {
    return (
      <AuthCard
        title="Confirmed"
        description={`Go back to your terminal on ${asked.machine}, which carries on by itself. Its token is under Settings, Tokens, where you can revoke it.`}
      >
        <ButtonLink variant="primary" href={seats[0] ? `/${seats[0].slug}/runs` : '/'}>
          Open {seats[0]?.name ?? 'the dashboard'}
        </ButtonLink>
      </AuthCard>
    );
  }
  const [first, ...others] = seats.filter(({ role }) => hasRole(role, 'member'));
  if (first) return <Confirmation asked={asked} answerer={answerer} choices={[first, ...others]} />;
  if (!seats[0] && asked.project && (await wasDeletedFor(user.id, asked.project))) {
    return (
      <AuthCard
        title={`The project ${asked.project} has been deleted`}
        description="Its work is still on your machine. To send it to another project, run waypost join with that project’s address. A new project of the same name needs a new invitation. To go on with no server, run waypost unlink."
      >
        <Deny asked={asked} label="Cancel the request" />
        <SwitchAccount asked={asked} email={user.email} />
      </AuthCard>
    );
  }
  // The slug is the terminal's word, so an outsider cannot tell whether there is such a project.
  const [title, way] = seats[0]
    ? ['Viewers cannot send work', `for the member role in ${seats[0].name}`]
    : [`You are not a member of ${asked.project ?? 'any project'}`, `to invite ${user.email}`];
  return (
    <AuthCard
      title={title}
      description={`Ask an admin ${way}, then open this page again. The code waits for 15 minutes.`}
    >
      <Deny asked={asked} label="Cancel the request" />
      <SwitchAccount asked={asked} email={user.email} />
    </AuthCard>
  );
}

export default async function DevicePage(props: QueryProps): Promise<ReactNode> {
  const answerer = { user: await requireUser(), address: clientAddress(await headers()) };
  const code = await queryValue(props, 'code');
  if (!code) return <CodeEntry />;
  const found = await findDeviceCode(code, answerer).catch((error: unknown): Problem => {
    if (!isWaypostError(error)) throw error;
    return { message: error.message, hint: error.hint };
  });
  return 'state' in found ? (
    <Answer asked={found} answerer={answerer} />
  ) : (
    <CodeEntry problem={found} />
  );
}
