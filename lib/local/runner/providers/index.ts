import { isDeepStrictEqual } from 'node:util';
import type { Provider, Usage } from '@/lib/domain/model';
import { tryGuarded } from './guarded';
import { problemLine } from './headless';
import { isSessionId } from './session';
import type { Try } from './try-provider';
import type { PromptRequest, PromptResult } from './types';

export type { ClientSession } from './session';
export type { CallNews, PromptRequest, PromptResult } from './types';

const FIGURES = ['inputTokens', 'outputTokens', 'totalTokens', 'costUsd'] as const;

function nameOf(provider: Provider): string {
  if (typeof provider === 'string') return provider;
  return 'command' in provider ? 'the next command' : provider.name;
}

/** A sum is known only if the last try, and each earlier one that spent tokens, gave its part. */
function totalUsage(earlier: readonly Try[], last: Try): Usage | undefined {
  const counted = [...earlier.filter(({ usage }) => usage?.totalTokens), last];
  const total: Usage = last.usage?.model ? { model: last.usage.model } : {};
  for (const key of FIGURES) {
    const figures = counted.map(({ usage }) => usage?.[key]);
    if (figures.every((figure) => figure !== undefined)) {
      total[key] = figures.reduce((sum, figure) => sum + figure, 0);
    }
  }
  // A try that names no cached tokens had none.
  const cached = counted.reduce((sum, { usage }) => sum + (usage?.cachedTokens ?? 0), 0);
  if (cached > 0) total.cachedTokens = cached;
  return Object.keys(total).length > 0 ? total : undefined;
}

function resultOf(earlier: readonly Try[], last: Try, errors: readonly Try[] = []): PromptResult {
  const { unavailable: _unavailable, wasStopped: _wasStopped, ...result } = last;
  const error = result.error && [...errors, last].map((one) => one.error).join('\n');
  return { ...result, error, usage: totalUsage(earlier, last) };
}

/** Runs one prompt headless. A turn that fails is a result, not an exception. */
export async function runPrompt(request: PromptRequest): Promise<PromptResult> {
  const clock = (): number => performance.now() - (request.waitedMs?.() ?? 0);
  const deadline = request.timeoutMs ? clock() + request.timeoutMs : undefined;
  const timeLeft = (): number | undefined => deadline && Math.max(1, deadline - clock());
  const resumed: Try[] = [];
  let { provider, fallbacks = [] } = request;

  if (request.resume && isSessionId(request.resume.session.id)) {
    const { session, prompt } = request.resume;
    const last = await tryGuarded({ ...request, provider: session.provider, prompt }, session);
    if (last.outcome !== 'failed' || last.wasStopped)
      return { ...resultOf([], last), continued: true };
    const why = `The conversation could not go on, so a new one gets the whole prompt. ${last.error}`;
    request.onOutput?.(problemLine(why));
    resumed.push(last);
    const [next, ...rest] = fallbacks;
    if (last.unavailable && next !== undefined && isDeepStrictEqual(session.provider, provider))
      [provider, fallbacks] = [next, rest];
  }
  if (request.resume) request.onFreshStart?.();

  const earlier: Try[] = [];
  for (;;) {
    const last = await tryGuarded({ ...request, provider, fallbacks, timeoutMs: timeLeft() });
    const [next, ...rest] = fallbacks;
    if (!last.unavailable || next === undefined)
      return resultOf([...resumed, ...earlier], last, earlier);
    request.onOutput?.(problemLine(`Falling back to ${nameOf(next)}. ${last.error}`));
    earlier.push(last);
    [provider, fallbacks] = [next, rest];
  }
}
