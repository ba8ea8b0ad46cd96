import type { Provider, Usage } from '@/lib/domain/model';
import { problemLine } from './headless';
import { tryProvider, type Try } from './try-provider';
import type { PromptRequest, PromptResult } from './types';

export type { PromptRequest, PromptResult } from './types';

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

/** Runs one prompt headless. A turn that fails is a result, not an exception. */
export async function runPrompt(request: PromptRequest): Promise<PromptResult> {
  const clock = (): number => performance.now() - (request.waitedMs?.() ?? 0);
  const deadline = request.timeoutMs ? clock() + request.timeoutMs : undefined;
  const earlier: Try[] = [];
  let { provider, fallbacks = [] } = request;
  for (;;) {
    const timeoutMs = deadline && Math.max(1, deadline - clock());
    const last = await tryProvider({ ...request, provider, fallbacks, timeoutMs });
    const { unavailable, ...result } = last;
    const [next, ...rest] = fallbacks;
    if (!unavailable || next === undefined) {
      const error = result.error && [...earlier, last].map((one) => one.error).join('\n');
      return { ...result, error, usage: totalUsage(earlier, last) };
    }
    request.onOutput?.(problemLine(`Falling back to ${nameOf(next)}. ${last.error}`));
    earlier.push(last);
    [provider, fallbacks] = [next, rest];
  }
}
