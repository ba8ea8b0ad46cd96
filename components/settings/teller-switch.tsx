'use client';

import { useOptimistic, type ReactNode } from 'react';
import { allowMessages } from '@/app/[project]/settings/members/actions';
import { Checkbox } from '@/components/ui/field';
import { ErrorNotice } from '@/components/ui/notice';
import { useAction } from '@/components/ui/use-action';

interface Props {
  project: string;
  member: { id: string; name: string; email: string };
  isAllowed: boolean;
}

export function TellerSwitch({ project, member, isAllowed }: Props): ReactNode {
  const [shown, show] = useOptimistic(isAllowed);
  const { run, error } = useAction((checked: boolean) => {
    show(checked);
    return allowMessages(project, { tellerId: member.id, isAllowed: checked });
  });
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <Checkbox
        label={member.name}
        hint={member.email}
        className="wrap-anywhere"
        checked={shown}
        onChange={({ target }) => run(target.checked)}
      />
      <ErrorNotice error={error} />
    </li>
  );
}
