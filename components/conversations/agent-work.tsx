import type { ReactNode } from 'react';
import type { Attempt, Price } from '@/lib/domain/model';
import { plural } from '@/lib/domain/text';
import { usageOfTokens } from '@/lib/domain/tokens';
import { workOf } from '@/lib/domain/turn-story';
import { CallList } from './call-list';
import { spentOn } from './figures';
import { Subagent } from './subagent';
import { Answer } from './words';

interface AgentWorkProps {
  attempt: Attempt;
  prices: Price[];
  isLive: boolean;
  /** A subagent may work on after its turn. */
  areSubagentsLive: boolean;
  /** A search led here. */
  isFound?: boolean;
}

/** The tool calls, subagents and answer of a conversation's turn or of a prompt stage. */
export function AgentWork(props: AgentWorkProps): ReactNode {
  const { attempt, prices, isLive, areSubagentsLive, isFound = false } = props;
  const { output, callsLeftOut } = attempt;
  const { calls: own, subagents } = workOf(attempt);
  // A subagent stands for the call that started it.
  const calls = own.filter(
    ({ kind, status }) => kind !== 'agent' || status === 'failed' || subagents.length === 0,
  );
  const spentBy = (subagentId: string): ReactNode[] => {
    const tokens = (attempt.tokens ?? []).filter(({ subagent }) => subagent === subagentId);
    return spentOn({ tokens, usage: usageOfTokens(tokens) }, prices);
  };
  return (
    <>
      {callsLeftOut && (
        <p className="text-xs text-muted">
          The first {plural(callsLeftOut, 'tool call')} of this turn are not kept.
        </p>
      )}
      {calls.length > 0 && (
        <div className="overflow-clip rounded-md border">
          <CallList calls={calls} isLive={isLive} isFound={isFound} />
        </div>
      )}
      {subagents.map((subagent) => (
        <Subagent
          key={subagent.id}
          subagent={subagent}
          spent={spentBy(subagent.id)}
          isLive={areSubagentsLive}
          isFound={isFound}
        />
      ))}
      {output && <Answer text={output} />}
    </>
  );
}
