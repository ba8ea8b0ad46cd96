import { z } from 'zod';
import { rateFields } from '@/lib/domain/model/prices';
import { SLUG } from '@/lib/protocol/joining';
import { parseServerUrl } from '../workspace/link';
import { DEFAULT_SETTINGS } from './defaults';

/** The longest delay that a timer can hold; a larger one would fire at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

const flag = (about: string): z.ZodType =>
  z.boolean({ error: 'must be true or false' }).describe(about);
const whole = (about: string, min = 0, max = Number.MAX_SAFE_INTEGER): z.ZodType => {
  const error = `must be a whole number from ${min}${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : ' up'}`;
  return z.int({ error }).min(min, error).max(max, error).describe(about);
};
const milliseconds = (about: string, min = 0): z.ZodType =>
  whole(`${about} In milliseconds.`, min, MAX_DELAY_MS);
const words = (about: string): z.ZodType =>
  z.string({ error: 'must be text' }).min(1, 'must not be empty').describe(about);
const patterns = (about: string): z.ZodType => z.array(z.string()).optional().describe(about);

const PRICE_SHAPE =
  'must have input and output, and may have cacheRead, cacheWrite and cacheWriteLong';

/** Every setting by its dotted name. */
export const SETTING_SCHEMAS: Record<string, z.ZodType> = {
  'server.url': z
    .string({ error: 'must be text' })
    .refine(parseServerUrl, 'must be an address like https://waypost.example.com')
    .describe("The team's server. Nothing is sent there until a person runs `join` and agrees."),
  'server.project': z
    .string({ error: 'must be text' })
    .regex(SLUG, "must be the project's name in the dashboard's address")
    .describe('The project on that server.'),
  'execution.stages.enabled': flag('Save every run, so that it can be resumed.'),
  'execution.stages.defaultTimeout': milliseconds(
    'How long a stage with no timeout of its own may take.',
  ),
  'execution.stages.checkpointPath': words(
    "The folder of runs' logs and artifacts, inside the workspace.",
  ),
  'execution.stages.autoSaveCheckpoint': flag('Save a checkpoint after each stage.'),
  'execution.stages.cleanupAfterDays': z
    .number({ error: 'must be a number of days' })
    .min(0, 'must not be negative')
    .describe('Remove the local copies of finished runs after this many days.'),
  'execution.stages.retry.defaultMaxRetries': whole('How often a failed stage is tried again.'),
  'execution.stages.retry.defaultRetryDelay': milliseconds('The wait before a retry.'),
  'execution.stages.prompts.timeout': milliseconds(
    'How long the runner waits for an answer before it leaves the run paused.',
  ),
  'execution.stages.prompts.autoConfirm': flag(
    "Skip the pauses of --interactive. A stage's own approval still holds.",
  ),
  'execution.stages.prompts.locale': words('The language of the questions in the terminal.'),
  'execution.stages.progress.updateInterval': milliseconds('The time between progress updates.', 1),
  'execution.stages.progress.syntheticProgress': flag(
    'Show an estimate when a stage prints nothing.',
  ),
  'checkpoints.storageDir': words('Where snapshots are stored, instead of under WAYPOST_HOME.'),
  'checkpoints.maxFileSize': whole('A file of more bytes is left out of snapshots, and listed.', 1),
  'checkpoints.maxTotalSize': whole('A workspace of more bytes is refused.', 1),
  'checkpoints.maxFiles': whole('A workspace with more files is refused.', 1),
  'handoffs.folder': words('Where `handoff write` puts its files.'),
  'handoffs.plans': words('Where `handoff write` looks for the latest plan.'),
  'handoffs.workLogs': words('Where `handoff write` looks for the latest work log.'),
  'lessons.file': words('The committed file that accepted lessons go to.'),
  'lessons.personalFile': words('The ignored file for lessons about one machine.'),
  'conversations.keepWords': flag(
    "With no server, keep conversations' prompts and answers on this machine.",
  ),
  'conversations.keepCommands': flag('With keepWords, keep command lines and tool output too.'),
  // For editors. `readGuardList` has checked them, and says more.
  guards: z
    .array(
      z.strictObject({
        name: words('What reviewers see, and what a rule applies by.'),
        command: patterns('A program, and words that must all be among its arguments.'),
        path: patterns("Files that an agent's own tools may not write unasked."),
        tool: patterns('Tools, by name.'),
      }),
    )
    .describe("The commands, paths and tools for which an agent needs a person's yes."),
  prices: z
    .record(z.string(), z.strictObject(rateFields, { error: PRICE_SHAPE }), {
      error: 'must be an object with a price for each model',
    })
    .describe("With no server, each model's price in US dollars for a million tokens."),
  'brief.maxChars': whole('The size limit of a brief.', 500),
};

/** Settings that name a place which must be inside the workspace. */
export const INSIDE_WORKSPACE = /^(execution\.stages\.checkpointPath|handoffs\.|lessons\.)/;

/** The JSON Schema that editors use, kept in waypost.schema.json. */
export function settingsJsonSchema(): unknown {
  const group = (defaults: object, prefix: string): z.ZodObject =>
    z.strictObject(
      Object.fromEntries(
        Object.entries(defaults).map(([key, value]: [string, unknown]) => {
          const leaf = SETTING_SCHEMAS[prefix + key];
          if (!leaf) return [key, group(value as object, `${prefix}${key}.`).optional()];
          return [key, value === '' ? leaf.optional() : leaf.default(value)];
        }),
      ),
    );
  const schema = group(DEFAULT_SETTINGS, '').extend({ $schema: z.string().optional() });
  return z.toJSONSchema(schema.meta({ title: 'Waypost settings' }), {
    io: 'input',
    target: 'draft-7',
  });
}
