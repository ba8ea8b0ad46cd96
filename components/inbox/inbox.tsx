import { CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { GettingStarted } from '@/components/checklist/getting-started';
import { Views } from '@/components/filters/views';
import { DismissRuns } from '@/components/runs/run-actions';
import { withQuery, type Query } from '@/components/shell/page-props';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Notice } from '@/components/ui/notice';
import { Page, PageHeader } from '@/components/ui/page-header';
import { Tabs } from '@/components/ui/tabs';
import { AUDIENCES, oldestFirst, usualAudience } from '@/lib/domain/inbox';
import type { Role } from '@/lib/domain/model';
import { wasDeletedFor } from '@/lib/server/features/accounts/ended';
import type { Project } from '@/lib/server/features/accounts/projects';
import type { User } from '@/lib/server/features/accounts/users';
import { listDevices } from '@/lib/server/features/notifications/devices';
import { vapidKeys } from '@/lib/server/features/notifications/vapid';
import { INBOX_LIMIT, listInbox, readerOf } from '@/lib/server/features/queries/inbox';
import type { InboxItem } from '@/lib/server/features/queries/inbox';
import { thisBrowser } from '@/lib/server/http/auth/cookies';
import { InboxRow, type InboxEntry } from './inbox-row';
import { PushOffer } from './push-offer';

const isPrompt = (item: InboxItem): boolean =>
  item.kind === 'asking' || (item.kind === 'approval' && item.approval.kind === 'prompt');

const VIEWS: { view?: string; label: string; has: (item: InboxItem) => boolean }[] = [
  { label: 'All', has: () => true },
  {
    view: 'approvals',
    label: 'Approvals',
    has: (item) => item.kind === 'approval' && !isPrompt(item),
  },
  { view: 'asking', label: 'Your agents', has: isPrompt },
  {
    view: 'stopped',
    label: 'Stopped runs',
    has: ({ kind }) => kind === 'failed' || kind === 'disconnected',
  },
  { view: 'handoffs', label: 'Handoffs', has: ({ kind }) => kind === 'handoff' },
  { view: 'lessons', label: 'Lessons', has: ({ kind }) => kind === 'lesson' },
];

interface InboxProps {
  user: User;
  projects: (Project & { role: Role })[];
  /** Set on one project's inbox. */
  slug?: string;
  query: Query;
  /** A project that was open in this tab until its reader lost access. */
  lost?: string;
}

async function entriesOf(seat: Project & { role: Role }, userId: string): Promise<InboxEntry[]> {
  const { role, ...project } = seat;
  const items = await listInbox(readerOf(seat, userId));
  return items.map((item) => ({ ...item, project, role }));
}

async function Push({ user }: { user: User }): Promise<ReactNode> {
  const devices = await listDevices(await thisBrowser(user));
  if (devices.some(({ isThis }) => isThis)) return null;
  return <PushOffer publicKey={(await vapidKeys()).publicKey} />;
}

async function LostProject({ slug, userId }: { slug: string; userId: string }): Promise<ReactNode> {
  return (await wasDeletedFor(userId, slug)) ? (
    <Notice role="alert" title={`The project ${slug} has been deleted.`}>
      Each workspace that was linked to it still has its own copy of the work.
    </Notice>
  ) : (
    <Notice tone="warning" role="alert" title={`You no longer have access to ${slug}.`}>
      You are not a member of it any more. One of its admins can invite you again.
    </Notice>
  );
}

export async function Inbox({ user, projects, slug, query, lost }: InboxProps): Promise<ReactNode> {
  const lists = await Promise.all(projects.map((project) => entriesOf(project, user.id)));
  const everything = lists.flat().sort(oldestFirst);
  const yours = everything.filter(({ isYours }) => isYours);
  const mayAct = projects.some(({ role }) => role !== 'viewer');
  const usual = usualAudience(projects);
  const audience = AUDIENCES.find((each) => each === query.for) ?? usual;
  const all = audience === 'you' ? yours : everything;
  const current = VIEWS.find(({ view }) => view === query.view);
  const isShown = (entry: InboxEntry): boolean => current?.has(entry) ?? true;
  const entries = all.filter(isShown);
  const others = everything.filter(isShown).length - entries.length;
  const failed = entries.filter(({ kind, role }) => kind === 'failed' && role !== 'viewer');
  const only = projects.length === 1 ? projects[0] : undefined;
  const path = slug ? `/${slug}/inbox` : '/inbox';
  const hrefOf = (view: string | undefined, whom: string): string =>
    withQuery(path, { view, for: whom === usual ? undefined : whom });

  return (
    <Page>
      <PageHeader
        title="Inbox"
        description={`What waits for ${audience === 'you' ? 'you' : 'a person'}${slug ? '' : ' in all your projects'}, oldest first.`}
        actions={
          <>
            <Views
              label="Whose"
              views={AUDIENCES.map((whom) => ({
                label: (
                  <>
                    For {whom}{' '}
                    <span className="tabular-nums">
                      {(whom === 'you' ? yours : everything).length}
                    </span>
                  </>
                ),
                href: hrefOf(current?.view, whom),
                current: whom === audience,
              }))}
            />
            {slug && failed.length > 1 && (
              <DismissRuns project={slug} runIds={failed.map(({ id }) => id)}>
                Dismiss {failed.length} failed runs
              </DismissRuns>
            )}
            {slug && (
              <ButtonLink href="/inbox" size="sm">
                All projects
              </ButtonLink>
            )}
          </>
        }
      />
      {lost && <LostProject slug={lost} userId={user.id} />}
      {only && everything.length === 0 && (
        <GettingStarted project={only} role={only.role} userId={user.id} />
      )}
      {(all.length > 0 || current?.view) && (
        <Tabs
          label="Kinds"
          tabs={VIEWS.map(({ view, label, has }) => ({
            label,
            href: hrefOf(view, audience),
            current: view === current?.view,
            count: all.filter(has).length,
          }))}
        />
      )}
      <Card flush>
        {entries.length === 0 ? (
          <EmptyState
            icon={CheckCheck}
            title={others > 0 ? 'Nothing is waiting for you' : 'Nothing is waiting'}
            action={
              others > 0 && (
                <ButtonLink href={hrefOf(current?.view, 'everyone')}>
                  See {others} for other people
                </ButtonLink>
              )
            }
            command={everything.length === 0 ? 'waypost run <profile> "<task>"' : undefined}
          >
            Approvals, guarded calls, agents’ questions, failed runs, handoffs and lessons show up
            here as they happen.
          </EmptyState>
        ) : (
          <ul aria-label="Waiting" className="divide-y">
            {entries.map((entry) => (
              <InboxRow
                key={`${entry.project.id} ${entry.id}`}
                entry={entry}
                userId={user.id}
                showProject={!slug}
              />
            ))}
          </ul>
        )}
      </Card>
      {mayAct && <Push user={user} />}
      {entries.length >= INBOX_LIMIT && (
        <p className="text-xs text-muted">
          This shows up to the oldest {INBOX_LIMIT} of each kind. Newer ones follow as these are
          settled.
        </p>
      )}
    </Page>
  );
}
