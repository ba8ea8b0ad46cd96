import type { ReactNode } from 'react';
import { LeaveWhatWasShown } from '@/components/live/leave';
import { PageMissing } from '@/components/shell/page-missing';

export default function NotFound(): ReactNode {
  return (
    <main>
      <LeaveWhatWasShown refusal="removed" />
      <PageMissing />
    </main>
  );
}
