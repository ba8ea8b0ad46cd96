// What one agent leaves for the next, and how the next one reads it.
import { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import { pointersInItem } from '@/lib/domain/handoff/pointers';
import { nameOf } from '@/lib/domain/identity';
import { formatNote, isEmptyNote } from '@/lib/domain/note';
import { shortId } from '@/lib/domain/references';
import { oneLine } from '@/lib/domain/text';
import { refresh } from '@/lib/local/sync/refresh';
import { buildBrief } from '@/lib/local/work/brief';
import { claimedTasks } from '@/lib/local/work/claimed-tasks';
import { writeHandoff } from '@/lib/local/work/handoffs/write';
import { findAnywhere } from '@/lib/local/work/older';
import { peekOpenRun } from '@/lib/local/work/sessions/join';
import { addRunNote } from '@/lib/local/work/sessions/run-note';
import { handoffWithLocalWords } from '@/lib/local/work/sessions/turn-words';
import { addNote } from '@/lib/local/work/tasks/notes';
import { pickUp } from './pick-up';
import { ANSWER_CHARS, callersRun, needed, tool } from './tool';

export const brief = tool('brief', {
  description:
    'Where the work stands: goal, notes, next actions, comments from people, and other runs on the same files.',
  input: z.object({
    of: z.string().optional().describe('A run, task or handoff id. By default, your own work.'),
  }),
  readOnly: true,
  async run({ of }, { workspace }) {
    const problem = await refresh(workspace);
    const own = peekOpenRun(workspace, 'tool');
    const maxChars = ANSWER_CHARS - 500;
    const { text } = await buildBrief(workspace, { reference: of, own, maxChars, away: problem });
    return problem ? `${text}\nThis may be out of date: ${oneLine(problem, 300)}` : text;
  },
});

const part = z.string().default('');

export const note = tool('note', {
  description: 'Record what is done, what is open and what comes next, in a few lines.',
  input: z.object({
    done: part,
    open: part,
    next: part,
    task: z.string().optional().describe('By default, the task that you claimed, if any.'),
  }),
  async run({ task, ...parts }, { workspace }) {
    if (isEmptyNote(parts)) throw new WaypostError('usage', 'Give "done", "open" or "next".');
    if (task !== undefined || claimedTasks(workspace).length > 0) {
      return `Saved on task ${shortId((await addNote(workspace, { ...parts, task })).task.id)}.`;
    }
    const run = callersRun(workspace);
    await addRunNote(workspace, run, formatNote(parts));
    return `Saved on run ${shortId(run.id)}.`;
  },
});

const lines = z.array(z.string()).max(20).optional();

export const handoff = tool('handoff', {
  description:
    'Write a restart note for whoever goes on, with a snapshot of the files. Or read one, or pick it up with its files.',
  input: z.object({
    action: z.enum(['write', 'read', 'pick_up']).default('write'),
    id: z.string().optional().describe('By default, the latest.'),
    apply: z.boolean().optional().describe('Without it, pick_up only previews.'),
    title: z.string().optional(),
    status: z.enum(['in_progress', 'paused', 'ready-to-merge']).optional(),
    goal: z.string().optional(),
    state: z.string().optional().describe('Where you are, in a paragraph.'),
    pointers: lines.describe('Each as "path:line - what is there".'),
    decisions: lines,
    questions: lines.describe('For a person to answer.'),
    nextActions: lines,
  }),
  async run({ action, id = 'last', apply, pointers = [], ...sections }, { workspace }) {
    if (action === 'pick_up') return pickUp(workspace, id, apply);
    if (action === 'read') {
      const found = await findAnywhere(workspace, 'handoff', id, await refresh(workspace));
      const { markdown, answers } = handoffWithLocalWords(workspace, found);
      const given = answers.map(
        (one) => `Q${one.question + 1}, ${nameOf(one.by)} answered: ${one.answer}`,
      );
      return [...given, markdown].join('\n');
    }
    const title = needed(sections.title, 'title');
    const parsed = pointers.map((item) => ({ item, found: pointersInItem(item) }));
    const written = await writeHandoff(workspace, {
      ...sections,
      title,
      pointers: parsed.flatMap(({ found }) => found),
      // Words that name no file are kept too.
      others: parsed.flatMap(({ item, found }) =>
        found.length > 0 ? [] : { heading: 'See also', body: item },
      ),
      session: callersRun(workspace).id,
    });
    const { id: savedId, path } = written.handoff;
    return [`Saved handoff ${shortId(savedId)} as ${path}.`, ...written.warnings].join('\n');
  },
});
