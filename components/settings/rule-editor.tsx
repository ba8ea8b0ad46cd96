'use client';

import { Plus } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { saveApprovalRule } from '@/app/[project]/settings/approvals/actions';
import { textOf } from '@/components/forms/fields';
import { useTyped } from '@/components/forms/form';
import { FormDialog } from '@/components/forms/form-dialog';
import { Checkbox, Field, Input, Select } from '@/components/ui/field';
import { Notice } from '@/components/ui/notice';
import { BUDGET, MERGE, shortfallOf } from '@/lib/domain/approval-rules';
import type { ApprovalRule } from '@/lib/domain/model';
import type { Member } from '@/lib/server/features/accounts/members';

interface RuleEditorProps {
  project: string;
  /** Absent for a new rule. */
  rule?: ApprovalRule;
  members: Member[];
  /** The stages that have asked for approval lately, and the guards, to suggest. */
  stages: string[];
}

function ruleOf(data: FormData): ApprovalRule {
  return {
    stage: textOf(data, 'stage').trim() || '*',
    role: data.get('who') === 'admin' ? 'admin' : 'member',
    approvers: data.get('who') === 'named' ? data.getAll('approvers').map(String) : [],
    required: Number(data.get('required')),
    forbidSelf: data.has('forbidSelf'),
    forbidBypass: data.has('forbidBypass'),
    remindAfterMinutes: Number(data.get('remind')) || undefined,
  };
}

function RuleFields({ rule, members, stages }: RuleEditorProps): ReactNode {
  const typed = useTyped();
  const isNamed = typed?.get('who') === 'named';
  const isReady = typed && (!isNamed || typed.has('approvers'));
  const shortfall = isReady && shortfallOf(ruleOf(typed), members);
  const suggestions = useId();
  const isMerge = rule?.stage === MERGE;
  return (
    <>
      {isMerge ? (
        <input type="hidden" name="stage" value={MERGE} />
      ) : (
        <Field
          label="Stage or guard"
          hint={`Leave it empty for every one that has no rule of its own. ${BUDGET} is for granting more budget.`}
        >
          <Input
            name="stage"
            list={suggestions}
            autoComplete="off"
            placeholder="Every stage"
            defaultValue={rule?.stage === '*' ? '' : rule?.stage}
          />
        </Field>
      )}
      <datalist id={suggestions}>
        {[...stages, BUDGET].map((stage) => (
          <option key={stage} value={stage} />
        ))}
      </datalist>
      <div className="grid grid-cols-2 gap-4">
        <Field label="Who may approve">
          <Select
            name="who"
            defaultValue={rule?.approvers.length ? 'named' : (rule?.role ?? 'member')}
          >
            <option value="member">Any member</option>
            <option value="admin">Any admin</option>
            <option value="named">Named people</option>
          </Select>
        </Field>
        <Field label="Approvals needed" hint="A waiting run that has this many goes on at once.">
          <Input
            name="required"
            type="number"
            min={1}
            max={20}
            required
            defaultValue={rule?.required ?? 1}
          />
        </Field>
      </div>
      <fieldset
        hidden={!isNamed}
        className="grid max-h-44 gap-2 overflow-y-auto rounded-md border p-3 wrap-anywhere sm:grid-cols-2"
      >
        <legend className="sr-only">People who may approve</legend>
        {members
          .filter(({ role }) => role !== 'viewer')
          .map(({ id, name, email }) => (
            <Checkbox
              key={id}
              name="approvers"
              value={id}
              label={name}
              hint={email}
              defaultChecked={rule?.approvers.includes(id)}
            />
          ))}
      </fieldset>
      <Checkbox
        name="forbidSelf"
        defaultChecked={rule?.forbidSelf}
        label="No approving your own run"
        hint="A run belongs to the person whose token started it."
      />
      {shortfall && (
        <Notice tone="warning" role="status" title={shortfall}>
          Runs would wait until more people may approve.
        </Notice>
      )}
      {isMerge ? (
        <input type="hidden" name="forbidBypass" value="on" />
      ) : (
        <Checkbox
          name="forbidBypass"
          defaultChecked={rule?.forbidBypass ?? true}
          label="Forbid bypass"
          hint="Otherwise “waypost approve --bypass” in a terminal skips this whole rule."
        />
      )}
      <Field
        label="Remind after (minutes)"
        hint="Sent once, to the project’s notification targets."
      >
        <Input
          name="remind"
          type="number"
          min={1}
          placeholder="Never"
          defaultValue={rule?.remindAfterMinutes}
        />
      </Field>
    </>
  );
}

export function RuleEditor(props: RuleEditorProps): ReactNode {
  const { project, rule } = props;
  const adding = (
    <>
      <Plus /> Add rule
    </>
  );
  return (
    <FormDialog
      trigger={rule?.stage === MERGE ? 'Change' : rule ? 'Edit' : adding}
      triggerProps={rule ? { size: 'sm' } : { variant: 'primary' }}
      title={rule ? 'Edit the rule' : 'Add a rule'}
      submitLabel="Save rule"
      name={rule ? 'rule' : 'rule.add'}
      about={rule?.stage}
      action={saveApprovalRule.bind(null, project)}
      input={(data, seen) => ({
        rule: ruleOf(data),
        isNamed: data.get('who') === 'named',
        replaces: rule?.stage,
        seen: rule && ruleOf(seen),
      })}
    >
      <RuleFields {...props} />
    </FormDialog>
  );
}
