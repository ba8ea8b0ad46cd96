import type { Command } from 'commander';
import { formatBytes, formatDuration } from '@/lib/domain/format';
import { plural } from '@/lib/domain/text';
import { sessionMetrics, type SessionMetrics } from '@/lib/local/work/sessions/metrics';
import { action, table } from '../terminal';

function describe(metrics: SessionMetrics): string {
  const { steps, gates, artifacts, byStep } = metrics;
  const counts = (['completed', 'running', 'failed'] as const).map((key) => `${steps[key]} ${key}`);
  const totals = table([
    ['Session', `${metrics.session} (${metrics.status}, ${formatDuration(metrics.durationMs)})`],
    ['Steps', `${steps.total}: ${counts.join(', ')}`],
    ['Retries', metrics.retries],
    ['Gates', `${gates.passed} passed, ${gates.failed} failed`],
    ['Artifacts', `${plural(artifacts.count, 'file')}, ${formatBytes(artifacts.bytes)}`],
  ]);
  const stepRows = byStep.map(({ step, status, agent, attempts, durationMs }) => [
    ...[step, status, agent, attempts],
    durationMs > 0 ? formatDuration(durationMs) : '',
  ]);
  const gateRows = gates.latest.map(({ name, result, task, ran, stale }) => [
    task ? `${name} (${task})` : name,
    result,
    `${ran ? 'ran' : 'reported'}${stale ? ', stale: the files have changed' : ''}`,
  ]);
  return [
    totals,
    stepRows.length > 0 && table(stepRows, ['STEP', 'STATUS', 'AGENT', 'ATTEMPTS', 'TIME']),
    gateRows.length > 0 && table(gateRows, ['GATE', 'LAST RESULT', 'EVIDENCE']),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function register(program: Command): void {
  program
    .command('metrics')
    .description("count a session's steps, time, retries, gates and artifacts")
    .argument('<session>', "a session's name, or a run's id")
    .examples('waypost metrics 20260610-rate-limit')
    .action(
      action(async (context, session: string) => {
        const metrics = await sessionMetrics(context.workspace, session);
        context.result(metrics, () => describe(metrics));
      }),
    );
}
