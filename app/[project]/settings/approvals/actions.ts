'use server';

import { z } from 'zod';
import { approvalRuleSchema } from '@/lib/domain/model/commands';
import { removeRule, saveRule } from '@/lib/server/features/accounts/approval-rules';
import { projectAction } from '@/lib/server/http/auth/action';

const { stage } = approvalRuleSchema.shape;
const YEAR_MINUTES = 365 * 24 * 60;

const ruleSchema = approvalRuleSchema.refine(
  ({ remindAfterMinutes = 0 }) => remindAfterMinutes <= YEAR_MINUTES,
  'A reminder comes within a year.',
);

const editSchema = z
  .object({
    rule: ruleSchema,
    isNamed: z.boolean().optional(),
    replaces: stage.optional(),
    seen: approvalRuleSchema.optional(),
  })
  // An empty list means anyone, the opposite of what was asked for.
  .refine(
    ({ rule, isNamed }) => !isNamed || rule.approvers.length > 0,
    'Choose at least one person.',
  );

export const saveApprovalRule = projectAction(
  { permission: 'admin', schema: editSchema },
  ({ project, input, ...by }) => saveRule(project.id, input, by),
);

export const removeApprovalRule = projectAction(
  { permission: 'admin', schema: z.object({ stage }) },
  ({ project, input, ...by }) => removeRule(project.id, input.stage, by),
);
