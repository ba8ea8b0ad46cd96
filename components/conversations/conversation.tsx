import type { ReactNode } from 'react';
import { Activity } from '@/components/checkpoints/activity';
import { Results } from '@/components/runs/results';
import type { RunView } from '@/components/runs/run-view';
import { StagePanel } from '@/components/runs/stage-panel';
import { Timeline } from '@/components/runs/timeline';
import { timelineRows } from '@/components/runs/timeline-rows';
import type { Query } from '@/components/shell/page-props';
import { isTurn } from '@/lib/domain/turns';
import type { ConversationDetail } from '@/lib/server/features/queries/conversations';
import { WordsNotice } from './notices';
import { Overview } from './overview';
import { Turns } from './turns';

interface ConversationProps {
  view: RunView;
  /** Absent where the hooks were too old to record turns. */
  conversation?: ConversationDetail;
  query: Query;
}

/** A conversation's page, below its header and what waits for a person. */
export function Conversation({ view, conversation, query }: ConversationProps): ReactNode {
  const { attempts } = view;
  const asked = attempts.find(({ id }) => id === query.attempt);
  // A turn tells all of itself in its place, but for a log.
  const isOwnPanel = asked && (!isTurn(asked) || query.view === 'log');
  const step = conversation ? isOwnPanel && asked : (asked ?? attempts.at(-1));
  const rows = conversation ? [] : timelineRows(view, view.href);
  return (
    <>
      <Overview view={view} conversation={conversation} />
      <WordsNotice view={view} />
      <Results view={view} />
      {step && rows.length > 0 && (
        <Timeline rows={rows} selected={step.stage} renderedAt={Date.now()} />
      )}
      {step && <StagePanel view={view} attempt={step} asked={query.view} />}
      {conversation ? (
        <Turns
          view={view}
          stretches={conversation.stretches}
          linked={{ id: query.show ?? query.attempt, turn: Number(query.turn) }}
        />
      ) : (
        <Activity view={view} linked={query.show} />
      )}
    </>
  );
}
