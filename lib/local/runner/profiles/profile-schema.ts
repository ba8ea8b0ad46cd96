// A profile as people write it, read into the parts of `planSchema`. A message that starts in lower
// case follows the key's name.
import { posix } from 'node:path';
import { z } from 'zod';
import { LIMITS } from '@/lib/domain/model/limits';
import * as v from '@/lib/domain/model/values';
import { PROVIDER_NAMES, providerNamed } from '@/lib/domain/providers';
import { oneLine } from '@/lib/domain/text';
import { nearest, resembles } from './spelling';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DEFAULT_PROMPT = 'Carry out the task.';

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function refuse(
  ctx: z.RefinementCtx,
  message: string,
  hint?: string,
  ...path: PropertyKey[]
): never {
  ctx.addIssue({ code: 'custom', message, params: { hint }, path, continue: false });
  return z.NEVER;
}

const expecting = (what: string) => ({
  error({ input }: { input?: unknown }): string {
    const text = input ? `"${oneLine(String(input), 60)}"` : 'empty';
    const found = Array.isArray(input) ? 'a list' : isMap(input) ? 'a set of keys' : text;
    return `must be ${what}, but is ${found}.`;
  },
});

/** Text within the limit that the plan has for it. */
const words = ({ maxLength }: z.ZodString = v.text) =>
  z
    .string(expecting('text'))
    .refine((text) => text.trim(), {
      error: 'is empty.',
      params: { hint: 'Give it a value, or remove it.' },
      abort: true,
    })
    .max(maxLength ?? Infinity, `is longer than ${maxLength} characters.`)
    .refine((text) => !text.includes('\0'), 'holds a NUL character.');

const matching = (pattern: RegExp, what: string) =>
  z.string(expecting(what)).trim().regex(pattern, expecting(what));

const flag = matching(/^(true|yes|on|false|no|off)$/i, 'true or false').pipe(z.stringbool());
const count = matching(/^\d{1,9}$/, 'a whole number from 0 up').transform(Number);
const TIME = /^(\d[\d_]{0,11}(?:\.\d+)?) ?(ms|s|m|h)?$/;
const time = matching(TIME, 'milliseconds, or a time such as 90s or 10m').transform((text) => {
  const [, amount = '', unit = 'ms'] = TIME.exec(text) ?? [];
  return Math.round(Number(amount.replaceAll('_', '')) * (UNIT_MS[unit] ?? 1));
});

/** A single value counts as a list of one. */
const listOf = <S extends z.ZodType>(item: S) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));

const glob = words(v.path).transform((text, ctx) => {
  const written = text.trim().replaceAll('\\', '/');
  const sign = written.startsWith('!') ? '!' : '';
  const path = posix.normalize(written.slice(sign.length));
  if (!/^(\/|~\/|[a-z]:\/|\.\.(\/|$))/i.test(path)) return sign + path;
  return refuse(
    ctx,
    `The artifact "${oneLine(written, 80)}" is outside the workspace.`,
    'Give a path from the top of the workspace, or write the file into $WAYPOST_ARTIFACTS.',
  );
});

const providerName = words(v.name).transform((text, ctx) => {
  const given = text.trim().toLowerCase();
  return (
    providerNamed(given) ??
    refuse(
      ctx,
      `Unknown provider "${oneLine(given, 60)}". Did you mean "${nearest(given, PROVIDER_NAMES)}"?`,
      `Use ${PROVIDER_NAMES.join(', ')}, or { command: <a shell line that reads the prompt on stdin> }.`,
    )
  );
});

export const providerKeys = z
  .object({ command: words(), name: providerName, model: words(v.name), args: listOf(words()) })
  .partial();

const providerInFull = providerKeys.transform(({ command, name, ...rest }, ctx): v.Provider => {
  const [extra] = name ? ['name'] : Object.keys(rest);
  if (command && extra) {
    return refuse(ctx, 'cannot go with "command".', 'Put all of it in the command line.', extra);
  }
  if (command) return { command };
  return name ? { name, ...rest } : refuse(ctx, 'A provider needs a "name" or a "command".');
});

/** A union would report the faults of both forms. */
const provider = z.unknown().transform((value, ctx): v.Provider => {
  const { data, error } = (isMap(value) ? providerInFull : providerName).safeParse(value);
  for (const issue of error?.issues ?? []) ctx.addIssue({ ...issue, continue: false });
  return data ?? z.NEVER;
});

const DOLLARS = /^\$?(\d{1,9}(?:\.\d{1,6})?)$/;
const TOKENS = /^(\d[\d_]{0,11}(?:\.\d+)?) ?([km])?$/i;
const UNIT_TOKENS: Record<string, number> = { k: 1e3, m: 1e6 };
const aboveZero = z.number().positive('must be above zero.');

export const budgetKeys = z
  .object(
    {
      cost: matching(DOLLARS, 'US dollars, such as 5 or $2.50')
        .transform((text) => Number(text.replace('$', '')))
        .pipe(aboveZero),
      tokens: matching(TOKENS, 'a number of tokens, such as 500k or 2M')
        .transform((text) => {
          const [, amount = '', unit = ''] = TOKENS.exec(text) ?? [];
          const count = Number(amount.replaceAll('_', '')) * (UNIT_TOKENS[unit.toLowerCase()] ?? 1);
          return Math.min(Math.round(count), Number.MAX_SAFE_INTEGER);
        })
        .pipe(aboveZero),
    },
    expecting('{ cost: <US dollars> }, { tokens: <a number> } or both'),
  )
  .partial();

const budget = budgetKeys.transform(({ cost: usd, tokens }, ctx): v.Budget =>
  (usd ?? tokens) ? { usd, tokens } : refuse(ctx, 'needs a "cost" or "tokens".'),
);

/** A key that is added to a planned stage does not compile until a profile can set it. */
const WORK = {
  run: words(),
  prompt: words(),
  gate: words(),
  artifacts: listOf(glob),
  approval: flag,
  timeout: time,
  retries: count,
  retryDelay: time,
  backTo: words(v.name).transform((text) => oneLine(text)),
  loops: count,
} satisfies {
  [K in Exclude<keyof v.PlannedStage, 'name' | 'provider'>]-?: z.ZodType<v.PlannedStage[K]>;
};

export const stageKeys = z
  .object(
    { name: words(v.name), description: z.unknown(), provider, ...WORK },
    'A stage must have a "name", and a "run" or a "prompt".',
  )
  .partial();

const stage = stageKeys.transform(({ name: typed = '', description, ...work }, ctx) => {
  const name = oneLine(typed);
  if (!name) return refuse(ctx, 'This stage has no "name".', 'Give each stage a name of its own.');
  const said = work.run || work.prompt ? undefined : words().optional().safeParse(description);
  if (said?.error)
    return refuse(ctx, said.error.issues[0]?.message ?? '', undefined, 'description');
  const prompt = work.prompt ?? said?.data;
  if (work.run || prompt) return { name, ...work, prompt };
  const hint = 'Give it "run" (a shell command) or "prompt" (words for the provider).';
  return refuse(ctx, `Stage "${name}" has nothing to do.`, hint);
});

const NO_STAGES = 'must list at least one stage.';

export const profileKeys = z
  .object(
    {
      stages: z
        .array(stage, NO_STAGES)
        .min(1, NO_STAGES)
        .max(LIMITS.stages, `A profile can have at most ${LIMITS.stages} stages.`),
      instructions: words(),
      fallback: listOf(provider),
      budget,
      ...stageKeys.shape,
      name: z.unknown(),
    },
    expecting('a set of keys, such as "stages: …"'),
  )
  .partial();

function checkLoop(
  ctx: z.RefinementCtx,
  stages: readonly v.PlannedStage[],
  index: number,
  at: PropertyKey[],
): void {
  const { name, backTo, loops } = stages[index] as v.PlannedStage;
  if (backTo === undefined) {
    const hint = 'Add "backTo: <an earlier stage>", or use "retries" to run this stage again.';
    if (loops !== undefined) refuse(ctx, 'needs a "backTo".', hint, ...at, 'loops');
    return;
  }
  const names = stages.map((each) => each.name);
  const target = names.indexOf(backTo);
  if (target >= 0 && target <= index) return;
  const earlier = names.slice(0, index);
  const hint =
    index === 0
      ? `No stage comes before "${name}". Remove "backTo".`
      : `Name an earlier stage: ${oneLine(earlier.join(', '), 200)}.`;
  const meant = target < 0 && earlier.find((each) => resembles(backTo, each));
  const fault = target < 0 ? 'is no stage of this profile' : `comes after "${name}"`;
  const message = `names "${backTo}", which ${fault}.${meant ? ` Did you mean "${meant}"?` : ''}`;
  refuse(ctx, message, hint, ...at, 'backTo');
}

export const profileSchema = profileKeys.transform((profile, ctx): Omit<v.Plan, 'hash'> => {
  const {
    stages: listed,
    instructions,
    provider,
    fallback,
    budget,
    name: _n,
    description: _d,
    ...work
  } = profile;
  const [stray] = Object.keys(work);
  if (listed && stray) {
    return refuse(ctx, 'belongs to a stage.', 'Indent it under the stage that it is for.', stray);
  }
  const stages: v.PlannedStage[] = listed ?? [
    { name: 'task', ...(!work.run && { prompt: DEFAULT_PROMPT }), ...work },
  ];
  stages.forEach(({ name, run, prompt, provider: own }, index) => {
    const at = listed ? ['stages', index] : [];
    checkLoop(ctx, stages, index, at);
    if (stages.findIndex((other) => other.name === name) < index) {
      refuse(ctx, `Two stages are named "${name}".`, 'Rename one of them.', ...at);
    } else if (run && prompt) {
      const message = `Stage "${name}" has both "run" and "prompt".`;
      refuse(ctx, message, 'Make it two stages.', ...at, 'prompt');
    } else if (!run && !own && !provider) {
      const hint = `Add "provider:" with ${PROVIDER_NAMES.join(', ')} or { command: … }.`;
      refuse(ctx, `Stage "${name}" is a prompt, but the profile names no provider.`, hint, ...at);
    }
  });
  return { instructions, provider, fallback, budget, stages };
});
