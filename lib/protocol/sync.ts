// What a workspace and the server say to each other, under /api/v1/projects/<project>.
// Every request carries `Authorization: Bearer <agent token>`.
import { z } from 'zod';
import { guardSchema } from '@/lib/domain/model/asks';
import { commandSchema, refusalSchema } from '@/lib/domain/model/commands';
import { envelopeSchema } from '@/lib/domain/model/events';
import { LIMITS } from '@/lib/domain/model/limits';
import { priceSchema } from '@/lib/domain/model/prices';
import * as v from '@/lib/domain/model/values';

/** The body of every answer from 400 up. A 429 or 503 also has a `Retry-After` header. */
export const errorBodySchema = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    hint: z.string().optional(),
    /** With a 401: the caller's `project` or `account` was deleted, so no new token will help. */
    deleted: z.string().optional(),
  }),
});
export type ErrorBody = z.infer<typeof errorBodySchema>;

/** `GET /api/v1/projects/<project>`. `GET /api/v1/token` answers the same for a token's project. */
export const projectInfoSchema = z.object({
  project: z.object({ id: z.string(), slug: z.string(), name: z.string() }),
  token: z.object({ name: z.string(), person: z.string().optional() }).optional(),
  /** Whether the project takes file contents, and agents' prompts. */
  sharing: z.object({ files: z.boolean(), prompts: z.boolean(), commands: z.boolean().optional() }),
  /** The project's own prices, which come before the built-in ones. */
  prices: z.array(priceSchema).optional(),
  /** They hold on every linked machine, beside those of its settings file. */
  guards: z.array(guardSchema).optional(),
  /** The newest event's `seq`. */
  seq: v.count,
});
export type ProjectInfo = z.infer<typeof projectInfoSchema>;

/** The last that the sender saw. A server that was restored since answers 409, and does nothing. */
const knownGeneration = z.string().max(200).optional();

/** `POST /events`. Each event is checked on its own, so that a bad one does not block the rest. */
export const pushRequestSchema = z.object({
  events: z.array(z.unknown()).max(LIMITS.batchEvents),
  generation: knownGeneration,
});

export const pushResultSchema = z.object({
  /** Null when the event had no usable id. Results come in the order of the request. */
  id: z.string().nullable(),
  /** A repeat of a superseded event is answered `superseded` again. */
  status: z.enum(['accepted', 'duplicate', 'superseded', 'rejected', 'unsupported', 'gone']),
  /** Set for every event that the server holds. */
  seq: v.count.optional(),
  reason: z.string().optional(),
});
export type PushResult = z.infer<typeof pushResultSchema>;

/** Status 200 if any event is on the server; 422, with `error` too, if all were refused. */
export const pushResponseSchema = z.object({ results: z.array(pushResultSchema) });
export type PushResponse = z.infer<typeof pushResponseSchema>;

export const storedEventSchema = envelopeSchema.extend({
  seq: v.count,
  superseded: z.boolean().optional(),
});
export type StoredEvent = z.infer<typeof storedEventSchema>;

const commaSeparated = <Item extends z.ZodType<string, string>>(
  item: Item,
  most: number,
): z.ZodType<z.output<Item>[], string> =>
  z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(item).max(most) as z.ZodType<z.output<Item>[], string[]>);

/** `GET /changes`. With `wait`, the server holds the request until it has an event to give. */
export const changesQuerySchema = z.object({
  after: z.coerce.number().int().nonnegative().default(0),
  /** Seconds. */
  wait: z.coerce.number().min(0).max(50).default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(500),
  /** Only this stream. A token that waits on a run thereby shows that its runner is there. */
  stream: v.id.optional(),
  streams: commaSeparated(v.id, 100)
    .optional()
    .describe('Only these streams, with commas between.'),
  /** `log.appended` events are left out unless this is `true`. */
  logs: z.stringbool().default(false),
  reports: z
    .stringbool()
    .optional()
    .describe(
      "With `false`, an agent's reports on its own work end no wait, and may be passed over.",
    ),
});

export const changesResponseSchema = z.object({
  events: z.array(storedEventSchema),
  /** The next request's `after`. It passes the events that the filters left out. */
  cursor: v.count,
  more: z.boolean(),
  /**
   * Changes when the server's history is no longer a continuation of what it was: after a restore
   * from backup. A workspace then sends everything again and reads from the start.
   */
  generation: z.string(),
});
export type ChangesResponse = z.infer<typeof changesResponseSchema>;

/** `GET /streams/present`: where a new workspace starts, instead of at the beginning. */
export const presentResponseSchema = changesResponseSchema
  .pick({ cursor: true, generation: true })
  .extend({
    whole: z.boolean().describe('The history is short: read it from 0. `streams` is then empty.'),
    streams: z.array(v.id),
    runsAfter: v.time.optional().describe('Every run that started after this is among them.'),
  });
export type PresentResponse = z.infer<typeof presentResponseSchema>;

const nameableSchema = z.enum(['run', 'task', 'handoff', 'checkpoint']);
export type Nameable = z.infer<typeof nameableSchema>;

/** `GET /streams`. */
export const streamsQuerySchema = z.object({
  name: z
    .string()
    .min(1)
    .max(1000)
    .describe("An id or its beginning, a session's name, a task's `ref` or a handoff's path."),
  of: commaSeparated(nameableSchema, 4).describe(
    'Where to look, with commas between: run, task, handoff, checkpoint.',
  ),
});

export const streamsResponseSchema = z.object({ streams: z.array(v.id) });

/** `POST /decisions`. Status 200 for a refusal too: losing a race is an ordinary result. */
export const decisionRequestSchema = z.object({
  command: commandSchema,
  actor: v.actorSchema.optional(),
  generation: knownGeneration,
});

export const decisionResponseSchema = z.union([
  z.object({ ok: z.literal(true), event: storedEventSchema.optional() }),
  refusalSchema,
]);
export type DecisionResponse = z.infer<typeof decisionResponseSchema>;

/** `POST /heartbeat`, answered with 204: these runs have a live runner or agent. */
export const heartbeatRequestSchema = z.object({
  runs: z.array(v.id).max(100),
  /** A worker would carry these runs on, or no longer would. Only their owner's token counts. */
  worker: z.object({ runs: z.array(v.id).max(100), listening: z.boolean() }).optional(),
});

/**
 * `POST /blobs/missing` answers with the hashes that the server lacks. `PUT /blobs/<hash>` streams
 * one up, and `GET /blobs/<hash>` down. `POST /blobs` takes many small ones at once.
 */
export const blobListSchema = z.object({ hashes: z.array(v.blobHash).max(5000) });
export type BlobList = z.infer<typeof blobListSchema>;

export const blobBatchSchema = z.object({
  blobs: z.array(z.object({ hash: v.blobHash, base64: z.string() })).max(1000),
});
