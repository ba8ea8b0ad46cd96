// A checkpoint in one request, for an agent that has no CLI. It becomes the same events that a
// workspace would have pushed.
import { randomUUID } from 'node:crypto';
import { WaypostError } from '@/lib/domain/errors';
import type { Draft, EventData, Run } from '@/lib/domain/model';
import { isOpen } from '@/lib/domain/run-state';
import { oneLine } from '@/lib/domain/text';
import type { CheckpointRequest, CheckpointResponse } from '@/lib/protocol/api';
import { serverConfig } from '../../config';
import type { Batch } from '../../events/batch';
import { withoutSecrets } from '../../events/screening';
import { sha256 } from '../../hash';
import { putBlob } from '../../store/blobs';
import { db } from '../../store/db';
import { requireRecord } from '../../store/records/read';
import { runTask } from '../../threads/task';
import { addFact } from './facts';
import { artifactTask } from './inline-artifact';
import { write, type Author } from './write';

const HOUR_MS = 60 * 60_000;
/** After this much silence, the next checkpoint belongs to new work. */
const JOIN_WITHIN_MS = 8 * HOUR_MS;
const OLDEST_SESSION_MS = 7 * 24 * HOUR_MS;
const TITLE_CHARS = 200;

/** A token's access to its project. */
interface Access extends Author {
  project: { id: string; slug: string };
  user?: { name: string };
  token?: { id: string };
}

type StoredArtifact = EventData<'artifact.saved'> & { withheld?: string };
type Words = Omit<CheckpointRequest, 'artifacts' | 'key' | 'run'> & { agent: string };

/** The same parts always give the same id, in the shape of a random one. */
const derivedId = (...parts: string[]): string =>
  sha256(JSON.stringify(parts)).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

const ownerOf = ({ token }: Access): string => `token:${token?.id}`;

async function storeArtifacts(
  access: Access,
  artifacts: CheckpointRequest['artifacts'] = [],
): Promise<StoredArtifact[]> {
  const stored = [];
  for (const artifact of artifacts) {
    const { content, blob, withheld } = await runTask(artifactTask, artifact);
    if (!withheld) await putBlob(access.project.id, Buffer.from(content));
    stored.push({ path: artifact.path, blob, bytes: content.length, withheld });
  }
  return stored;
}

async function latestSessionId(access: Access, agent: string): Promise<string | undefined> {
  const at = { gte: new Date(Date.now() - OLDEST_SESSION_MS) };
  const row = await db().run.findFirst({
    where: { projectId: access.project.id, agent, owner: ownerOf(access), at },
    orderBy: [{ at: 'desc' }, { seq: 'desc' }],
    select: { id: true },
  });
  return row?.id;
}

function goesOn(run: Run, now: Date): boolean {
  const quietMs = now.getTime() - Date.parse(run.updatedAt);
  return isOpen(run) && (run.openApprovalIds.length > 0 || quietMs < JOIN_WITHIN_MS);
}

/** A new session's id follows from the one before, so requests that race open the same one. */
function joinOrOpen(batch: Batch, access: Access, words: Words, latestId?: string): string {
  const { agent, branch, commit: commitId, title, message } = words;
  const owner = ownerOf(access);
  const successor = (id: string): string => derivedId(owner, agent, id);
  let stream = latestId ?? successor(batch.now.toISOString().slice(0, 10));
  for (; ; stream = successor(stream)) {
    const run = batch.ledger.get('run', stream);
    if (run && goesOn(run, batch.now)) return stream;
    if (!run && !batch.ledger.get('tombstone', stream)) break;
  }
  addFact(batch, access, {
    id: randomUUID(),
    type: 'run.started',
    stream,
    data: {
      kind: 'session',
      agent,
      title: title ?? oneLine(message, TITLE_CHARS),
      authority: 'server',
      owner,
      person: access.user?.name ?? access.actor.name,
      machine: 'HTTP API',
      branch,
      commit: commitId,
    },
    actor: { kind: 'agent', name: agent },
  });
  return stream;
}

function checkRunTakes(run: Run, { approval, finish }: Words): void {
  const refuse = (message: string, hint: string): never => {
    throw new WaypostError('conflict', message, hint);
  };
  if (!isOpen(run)) refuse(`This run is ${run.status}.`, 'Leave "run" out to open a new session.');
  if (run.kind === 'pipeline' && (approval || finish)) {
    refuse(
      'Only its runner pauses or ends a pipeline.',
      'Set "approval: true" on a stage in its profile.',
    );
  }
  if (finish === 'completed' && run.openApprovalIds.length > 0) {
    refuse('This session still waits for an approval.', 'Wait for the answer first.');
  }
}

function draftsFor(
  run: Run,
  { message, note, approval, finish, branch, commit: commitId }: Words,
  artifacts: readonly StoredArtifact[],
  id: string,
): (Draft & { id: string })[] {
  const stream = run.id;
  const drafts: (Draft & { id: string })[] = [];
  if ((branch && branch !== run.branch) || (commitId && commitId !== run.commit)) {
    const data = { branch, commit: commitId };
    drafts.push({ id: randomUUID(), type: 'run.updated', stream, data });
  }
  for (const { withheld: reason, ...data } of artifacts) {
    const artifactId = randomUUID();
    drafts.push({ id: artifactId, type: 'artifact.saved', stream, data });
    if (!reason) continue;
    drafts.push({
      id: randomUUID(),
      type: 'artifact.withheld',
      stream,
      data: { artifactId, reason },
    });
  }
  drafts.push({
    id,
    type: 'checkpoint.saved',
    stream,
    data: {
      kind: note ? 'note' : 'manual',
      message,
      note: note && { done: '', open: '', next: '', ...note },
    },
  });
  if (approval) {
    const question = (approval === true ? undefined : approval.question) ?? message;
    const data = { kind: 'request', checkpointId: id, question } as const;
    drafts.push({ id: derivedId(id, 'approval'), type: 'approval.requested', stream, data });
  }
  if (finish) {
    const data = { status: finish, error: finish === 'failed' ? message : undefined };
    drafts.push({ id: randomUUID(), type: 'run.finished', stream, data });
  }
  return drafts;
}

export async function receiveCheckpoint(
  access: Access,
  { artifacts: inline, key, run: reference, ...request }: CheckpointRequest,
): Promise<CheckpointResponse & { created: boolean }> {
  const { project } = access;
  // Redacted here already, since a title is cut from it and a repeat is compared with it.
  const message = withoutSecrets(request.message);
  const words = { ...request, message, agent: request.agent ?? access.actor.name };
  const id = key === undefined ? randomUUID() : derivedId(ownerOf(access), key);
  const named = reference ? await requireRecord(project.id, 'run', reference) : undefined;
  const latestId = named ? undefined : await latestSessionId(access, words.agent);
  const artifacts = await storeArtifacts(access, inline);
  const author = { ...access, actor: { kind: 'agent', name: words.agent } as const };

  return write(project.id, {
    run(batch) {
      const earlier = batch.find(id);
      const runId = earlier?.stream ?? named?.id ?? joinOrOpen(batch, access, words, latestId);
      const run = batch.ledger.get('run', runId);
      if (!run) throw new WaypostError('gone', 'This run was deleted.');
      if (!earlier) {
        checkRunTakes(run, words);
        for (const draft of draftsFor(run, words, artifacts, id)) addFact(batch, author, draft);
      }
      const approvalId = batch.find(derivedId(id, 'approval'))?.id;
      const differs = earlier?.data.message !== words.message || !approvalId !== !words.approval;
      if (earlier && differs) {
        const message = 'This key was already used for another checkpoint.';
        throw new WaypostError('conflict', message, 'Give each checkpoint a new key.');
      }
      const url = `${serverConfig().publicUrl}/${project.slug}/runs/${runId}`;
      return { created: !earlier, id, runId, approvalId, url };
    },
  });
}
