'use server';

import { z } from 'zod';
import { id } from '@/lib/domain/model/values';
import { nameSchema } from '@/lib/server/features/accounts/schemas';
import { deliveryIdSchema, retryDelivery } from '@/lib/server/features/notifications/delivery-log';
import {
  addTarget,
  removeTarget,
  sendTest,
  updateTarget,
} from '@/lib/server/features/notifications/targets';
import { TOPIC_NAMES } from '@/lib/server/features/notifications/topics';
import { projectAction } from '@/lib/server/http/auth/action';

const targetSchema = z.object({
  name: nameSchema,
  url: z.string().trim().max(2000, 'That address is too long.'),
  topics: z
    .array(z.enum(TOPIC_NAMES))
    .min(1, 'Choose at least one thing to send.')
    .max(TOPIC_NAMES.length),
});

export const addNotificationTarget = projectAction(
  { permission: 'admin', schema: targetSchema.extend({ kind: z.enum(['slack', 'webhook']) }) },
  ({ project, input, ...by }) => addTarget(project.id, input, by),
);

export const editNotificationTarget = projectAction(
  {
    permission: 'admin',
    schema: targetSchema
      .extend({ enabled: z.boolean() })
      .partial()
      .extend({ id, seen: targetSchema.omit({ url: true }).optional() }),
  },
  ({ project, input: { id, ...change }, ...by }) =>
    updateTarget({ projectId: project.id, id }, change, by),
);

export const removeNotificationTarget = projectAction(
  { permission: 'admin', schema: z.object({ id }) },
  ({ project, input, ...by }) => removeTarget({ projectId: project.id, ...input }, by),
);

export const testNotificationTarget = projectAction(
  { permission: 'admin', schema: z.object({ id }) },
  ({ project, input, ...by }) => sendTest({ projectId: project.id, ...input }, by),
);

export const resendDelivery = projectAction(
  { permission: 'admin', schema: z.object({ id: deliveryIdSchema }) },
  ({ project, input }) => retryDelivery(project.id, input.id),
);
