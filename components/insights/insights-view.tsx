'use client';

import { useQuery } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { fetchJson } from '@/components/live/fetch-json';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorNotice } from '@/components/ui/notice';
import { Skeleton } from '@/components/ui/skeleton';
import { PERIODS, type Period } from '@/lib/domain/periods';
import type { Insights } from '@/lib/server/features/queries/insights';
import {
  CostChart,
  DurationsChart,
  GatesChart,
  OutcomesChart,
  RetriesChart,
  WaitingChart,
} from './charts';
import { CostGaps, SpendingTables } from './spending';
import { Totals } from './totals';

/** Adding up a year on every event would be wasteful, so this page refreshes by the clock. */
const REFRESH_MS = 60_000;

function Charts({
  project,
  insights,
  period,
}: InsightsViewProps & { insights: Insights }): ReactNode {
  const { label, unit } = PERIODS[period];
  const { runs, attempts, turns, stillWaiting } = insights.totals;
  if (attempts + turns + stillWaiting === 0 && Object.values(runs).every((count) => count === 0)) {
    return (
      <Card flush>
        <EmptyState
          icon={ChartColumn}
          title={`No runs in the last ${label}`}
          command="waypost connect claude"
        >
          Connect an agent or start a pipeline, and its runs are counted here.
        </EmptyState>
      </Card>
    );
  }
  const chart = { ...insights, unit };
  return (
    <>
      <Totals totals={insights.totals} />
      <CostGaps project={project} {...insights} />
      <div className="grid items-start gap-5 lg:grid-cols-2">
        <OutcomesChart {...chart} />
        <WaitingChart {...chart} />
        <CostChart {...chart} />
        <SpendingTables project={project} {...insights} />
        <DurationsChart {...chart} />
        <RetriesChart {...chart} />
        <GatesChart {...chart} />
      </div>
    </>
  );
}

interface InsightsViewProps {
  project: string;
  period: Period;
  agent?: string;
}

/** The browser asks for the figures, since only it knows where the reader's days begin. */
export function InsightsView({ project, period, agent }: InsightsViewProps): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['insights', project, period, agent],
    queryFn: ({ signal }) => {
      const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
      const query = new URLSearchParams({ period, timeZone, ...(agent && { agent }) });
      return fetchJson<Insights>(`/api/ui/${project}/insights?${query}`, signal);
    },
    refetchInterval: REFRESH_MS,
  });
  return (
    <>
      <ErrorNotice error={error} />
      {data && <Charts project={project} insights={data} period={period} />}
      {!data && !error && <Skeleton rows={8} label="Loading the charts" />}
    </>
  );
}
