'use server';

import { z } from 'zod';
import * as v from '@/lib/domain/model/values';
import { runDecision } from '@/lib/server/features/intake/decisions';
import { editArtifact } from '@/lib/server/features/intake/edits';
import { recordFacts } from '@/lib/server/features/intake/facts';
import { setPullRequest } from '@/lib/server/features/intake/pull-requests';
import { projectAction } from '@/lib/server/http/auth/action';

/** A refusal is a value, so that the loser of a race learns who won. */
export const decideApproval = projectAction(
  {
    permission: 'decide',
    schema: z.object({
      key: v.id,
      approvalId: v.id,
      choice: v.choiceSchema,
      backTo: v.name.optional(),
      comment: v.text.optional(),
      seenEdit: v.id.optional(),
    }),
  },
  (access) => runDecision(access, { type: 'approval.decide', ...access.input }),
);

export const editDocument = projectAction(
  {
    permission: 'decide',
    schema: z.object({ key: v.id, approvalId: v.id, artifactId: v.id, text: z.string() }),
  },
  (access) => editArtifact(access, access.input),
);

export const retryRun = projectAction(
  {
    permission: 'decide',
    schema: z.object({
      key: v.id,
      runId: v.id,
      stoppedAt: v.time,
      comment: v.text.optional(),
      backTo: v.name.optional(),
    }),
  },
  (access) => runDecision(access, { type: 'run.retry', ...access.input }),
);

export const abortRun = projectAction(
  { permission: 'decide', schema: z.object({ runId: v.id }) },
  (access) => runDecision(access, { type: 'run.abort', runId: access.input.runId }),
);

export const deleteRun = projectAction(
  { permission: 'write', schema: z.object({ runId: v.id }) },
  (access) =>
    runDecision(access, { type: 'subject.delete', subject: 'run', id: access.input.runId }),
);

export const dismissRuns = projectAction(
  { permission: 'write', schema: z.object({ runIds: z.array(v.id).min(1).max(200) }) },
  async (access) => {
    await recordFacts(
      access,
      access.input.runIds.map((stream) => ({ type: 'run.dismissed', stream, data: {} })),
    );
  },
);

export const linkPullRequest = projectAction(
  {
    permission: 'write',
    schema: z.object({ runId: v.id, address: v.path, remove: z.boolean().optional() }),
  },
  (access) => setPullRequest(access, access.input),
);

export const commentOnRun = projectAction(
  {
    permission: 'write',
    schema: z.object({
      key: v.id.optional(),
      runId: v.id,
      body: v.text.trim().min(1),
      /** A late word on that review, which the next agent gets. */
      approvalId: v.id.optional(),
    }),
  },
  async (access) => {
    const { key: id = access.requestId, runId: stream, body, approvalId } = access.input;
    const data = { subject: 'run' as const, body, approvalId };
    await recordFacts(access, [{ id, type: 'comment.added', stream, data }]);
  },
);
