'use server';

import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import * as v from '@/lib/domain/model/values';
import { recordFacts } from '@/lib/server/features/intake/facts';
import { projectAction } from '@/lib/server/http/auth/action';
import { getRecord } from '@/lib/server/store/records/read';
import { decideOrFail } from '../tasks/decide';

const someWords = v.text.trim().min(1, 'Type some text.');
const handoff = z.object({ handoffId: v.id });

export const answerQuestion = projectAction(
  { permission: 'write', schema: handoff.extend({ question: v.count, answer: someWords }) },
  async (access) => {
    const { handoffId: stream, question, answer } = access.input;
    const asked = await getRecord(access.project.id, 'handoff', stream);
    if (asked && question >= asked.questions.length) {
      throw new WaypostError('not_found', 'This handoff has no such question.', 'Reload the page.');
    }
    const data = { question, answer };
    await recordFacts(access, [{ id: access.requestId, type: 'handoff.answered', stream, data }]);
  },
);

export const commentOnHandoff = projectAction(
  { permission: 'write', schema: handoff.extend({ body: someWords }) },
  async (access) => {
    const data = { subject: 'handoff' as const, body: access.input.body };
    await recordFacts(access, [
      { id: access.requestId, type: 'comment.added', stream: access.input.handoffId, data },
    ]);
  },
);

export const pickUpHandoff = projectAction({ permission: 'decide', schema: handoff }, (access) =>
  decideOrFail(access, { type: 'handoff.pick_up', ...access.input }),
);

export const deleteHandoff = projectAction({ permission: 'write', schema: handoff }, (access) =>
  decideOrFail(access, { type: 'subject.delete', subject: 'handoff', id: access.input.handoffId }),
);

export const decideLesson = projectAction(
  {
    permission: 'decide',
    schema: z.object({ lessonId: v.id, accepted: z.boolean(), personal: z.boolean().optional() }),
  },
  (access) => decideOrFail(access, { type: 'lesson.decide', ...access.input }),
);
