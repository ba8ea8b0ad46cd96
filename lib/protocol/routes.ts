// Every route under /api/v1, as the OpenAPI file describes it.
import { z } from 'zod';
import { envelopeSchema, eventDataSchemas } from '@/lib/domain/model/events';
import { LIMITS } from '@/lib/domain/model/limits';
import * as api from './api';
import { blameRequestSchema, blameResponseSchema } from './blame';
import { evidenceRequestSchema, evidenceResponseSchema } from './evidence';
import { inboxQuerySchema, inboxResponseSchema } from './inbox';
import * as joining from './joining';
import * as sync from './sync';

export interface Route {
  id: string;
  method: 'get' | 'post' | 'put';
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType | 'bytes';
  /** By status. Null is an answer with no body. */
  answers: Record<number, z.ZodType | 'bytes' | null>;
  public?: true;
}

/** The route takes any list and answers for each item; these are the items that it can accept. */
export const pushedEventSchemas = Object.entries(eventDataSchemas).map(([type, data]) =>
  envelopeSchema.omit({ origin: true }).extend({ type: z.literal(type), data }),
);

const pushBodySchema = sync.pushRequestSchema.extend({
  events: z.array(z.union(pushedEventSchemas)).max(LIMITS.batchEvents),
});

const PROJECT = '/projects/{project}';

function read(
  id: string,
  path: string,
  summary: string,
  answer: z.ZodType | 'bytes',
  query?: z.ZodObject,
): Route {
  return { id, method: 'get', path: PROJECT + path, summary, query, answers: { 200: answer } };
}

function post(
  id: string,
  path: string,
  summary: string,
  body: z.ZodType,
  answers: Route['answers'],
): Route {
  return { id, method: 'post', path: PROJECT + path, summary, body, answers };
}

export const ROUTES: Route[] = [
  {
    ...read('getOpenApi', '', 'This document', z.looseObject({})),
    path: '/openapi.json',
    public: true,
  },
  { ...read('getToken', '', "The token's own project", sync.projectInfoSchema), path: '/token' },
  {
    ...post(
      'askForCode',
      '',
      'Ask for a code that a person confirms',
      joining.deviceRequestSchema,
      {
        200: joining.deviceCodeSchema,
      },
    ),
    path: '/device-codes',
    public: true,
  },
  {
    ...post('collectToken', '', 'The token of a confirmed code', joining.collectRequestSchema, {
      200: joining.collectionSchema,
    }),
    path: '/device-codes/token',
    public: true,
  },
  {
    ...post(
      'putAgents',
      '/agents',
      'Say which agents are connected',
      joining.connectedAgentsSchema,
      {
        204: null,
      },
    ),
    method: 'put',
  },
  read('getProject', '', 'A project and what it shares', sync.projectInfoSchema),

  post(
    'saveCheckpoint',
    '/checkpoints',
    'Save a checkpoint in one request',
    api.checkpointRequestSchema,
    {
      200: api.checkpointResponseSchema,
      201: api.checkpointResponseSchema,
    },
  ),
  post('pushEvents', '/events', 'Push a batch of events', pushBodySchema, {
    200: sync.pushResponseSchema,
    422: sync.pushResponseSchema.extend(sync.errorBodySchema.shape),
  }),
  post(
    'decide',
    '/decisions',
    'Make a decision that only one side can win',
    sync.decisionRequestSchema,
    {
      200: sync.decisionResponseSchema,
    },
  ),
  post('heartbeat', '/heartbeat', 'Say that runs are still going', sync.heartbeatRequestSchema, {
    204: null,
  }),
  read(
    'getChanges',
    '/changes',
    'Events after a cursor, waiting for them if asked',
    sync.changesResponseSchema,
    sync.changesQuerySchema,
  ),
  read(
    'getPresentStreams',
    '/streams/present',
    'The unfinished and the recent streams, and the cursor to follow them from',
    sync.presentResponseSchema,
  ),
  read(
    'findStreams',
    '/streams',
    'The streams that a reference could mean, and those that go with them',
    sync.streamsResponseSchema,
    sync.streamsQuerySchema,
  ),
  read(
    'getChangeSummary',
    '/changes/summary',
    'Which streams have changed after a cursor',
    api.summaryResponseSchema,
    api.summaryQuerySchema,
  ),

  read(
    'getInbox',
    '/inbox',
    "What waits for the token's person, oldest first",
    inboxResponseSchema,
    inboxQuerySchema,
  ),
  read('listRuns', '/runs', 'Runs, newest first', api.runsResponseSchema, api.runsQuerySchema),
  read('getRun', '/runs/{run}', 'A run and all of its records', api.runResponseSchema),
  read(
    'getLog',
    '/runs/{run}/attempts/{attempt}/log',
    "About a megabyte of an attempt's log",
    api.logResponseSchema,
    api.logQuerySchema,
  ),
  read('getArtifact', '/runs/{run}/artifacts/{artifact}', "An artifact's content", 'bytes'),
  read(
    'listApprovals',
    '/approvals',
    'Approvals with one status, newest first',
    api.approvalsResponseSchema,
    api.approvalsQuerySchema,
  ),
  read(
    'getApproval',
    '/approvals/{approval}',
    'An approval, waiting for its answer if asked',
    api.approvalResponseSchema,
    api.approvalQuerySchema,
  ),
  read('listTasks', '/tasks', 'Tasks, newest first', api.tasksResponseSchema, api.tasksQuerySchema),
  read('getTask', '/tasks/{task}', 'A task with its comments and notes', api.taskResponseSchema),
  read(
    'listHandoffs',
    '/handoffs',
    'Handoffs, newest first',
    api.handoffsResponseSchema,
    api.handoffsQuerySchema,
  ),
  read(
    'getHandoff',
    '/handoffs/{handoff}',
    'A handoff with its comments',
    api.handoffResponseSchema,
  ),
  read(
    'listLessons',
    '/lessons',
    'Lessons, newest first',
    api.lessonsResponseSchema,
    api.lessonsQuerySchema,
  ),
  read(
    'search',
    '/search',
    'Full-text search, newest first',
    api.searchResponseSchema,
    api.searchQuerySchema,
  ),
  post(
    'findEvidence',
    '/evidence',
    'What was approved of these paths, for the check at the merge',
    evidenceRequestSchema,
    { 200: evidenceResponseSchema },
  ),
  post(
    'findStories',
    '/blame',
    'What runs did to one file, and what was approved of it',
    blameRequestSchema,
    { 200: blameResponseSchema },
  ),

  post(
    'findMissingBlobs',
    '/blobs/missing',
    'Which of these blobs the server lacks',
    sync.blobListSchema,
    { 200: sync.blobListSchema },
  ),
  post('putBlobs', '/blobs', 'Upload many small blobs', sync.blobBatchSchema, { 204: null }),
  {
    ...post('putBlob', '/blobs/{hash}', 'Upload one blob under its SHA-256', z.never(), {
      204: null,
    }),
    method: 'put',
    body: 'bytes',
  },
  read('getBlob', '/blobs/{hash}', 'Download a blob', 'bytes'),
];
