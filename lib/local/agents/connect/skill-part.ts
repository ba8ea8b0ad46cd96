import { CLIENTS, type ClientName } from '@/lib/domain/clients';
import type { Part } from './part';

/** A skill without this line belongs to the person, and is neither updated nor removed. */
const MARK =
  '<!-- `waypost connect` keeps this file up to date. Delete this line to make it your own. -->';

const SKILL = `---
name: waypost
description: Record progress so that a person or another agent can carry on. Use after finishing a piece of work, before stopping with work left, when a person must approve something, and when asked to checkpoint, hand off or pick up work.
---

${MARK}

# Waypost

Waypost already records your turns and tool calls, and saves the files as you change them. The next
agent may see none of your words, so record your reasons and plans.
Use the \`waypost\` MCP tools, or the commands if you have no such tools.

| When | Tool | Command |
| --- | --- | --- |
| You need to know where the work stands | \`brief\` | \`waypost brief\` |
| You finished a piece of work or made a decision | \`note\` | \`waypost note --done "…" --open "…" --next "…"\` (on a claimed task) |
| You reach a point that a person may want back, under a name | \`snapshot\` | \`waypost checkpoint save "why"\` |
| You start on a task from the list | \`task\` | \`waypost task claim <id>\` |
| You stop with work left, or someone else takes over | \`handoff\` | \`waypost handoff write --help\` |
| A person must agree before you go on | \`request_approval\` | |
| You need a person's answer, and they may be away from this terminal | \`ask\` | \`waypost ask "…" --choice "…" --choice "…"\` |

- A note is a few lines: what is done, what is open, what comes next. Skip it for trivial turns.
- Write a handoff for a reader who has none of your context: the goal, where you are, three to
  eight \`path:line\` pointers, open questions, and the next one to three actions.
- When the brief leads with a change, such as a reassignment or a new comment, deal with that first.
- Save long output as an \`artifact\`, and name its path in your note.
- If someone else holds a task, or the brief says that another run is changing a file, tell the
  person before you touch it.
- Only an answer of \`approved\` is a yes. While it is \`waiting\`, call \`await_approval\` again or end
  your turn. Never run \`waypost approve\` or \`waypost answer\` yourself.
- \`waypost ask\` exits with 3 while there is no answer. Run the same command to go on waiting.
- Never put a secret in a note or a handoff.
`;

export function skillPart(name: ClientName): Part {
  const isCurrent = (text: string): boolean => text.replaceAll('\r\n', '\n') === SKILL;
  return {
    name: 'skill',
    file: CLIENTS[name].skillFile,
    problem: () => undefined,
    isIn: (text) => text !== '',
    add: (text) => (text === '' || (text.includes(MARK) && !isCurrent(text)) ? SKILL : text),
    remove: (text) => (text.includes(MARK) ? '' : text),
  };
}
