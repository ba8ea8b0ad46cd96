import type { JSONPath } from 'jsonc-parser';
import { CLIENTS, PROMPT_HOOK_SECONDS, whyClientCannot } from '@/lib/domain/clients';
import type { Client, ClientName, Moment } from '@/lib/domain/clients';
import { guardHandler, guardLine, guardMark } from '@/lib/domain/guards/hook-line';
import { withVariables } from './gemini-environment';
import { addAt, jsonProblem, removeAt, removeIfEmpty, valueAt } from './json-text';
import { EMPTY_JSON, isRecord, unlessEmpty, type Part } from './part';

/** Every version has installed these, so hooks that lack one are broken rather than old. */
const FIRST_EVENTS = new Set([
  ...['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure', 'PreCompact', 'SessionEnd'],
  ...['BeforeAgent', 'AfterAgent', 'PreCompress'],
  ...['sessionStart', 'beforeSubmitPrompt', 'stop', 'preCompact', 'sessionEnd'],
]);

const TOOL_CALLS = 'tool calls, saves within a turn, and moves to another work tree';
const WAITING = 'that the agent waits for you';

/** What goes missing without the events that were added since. */
const RECORDED_AT: Partial<Record<Moment, string>> = {
  tool_start: TOOL_CALLS,
  tool_end: TOOL_CALLS,
  ask: WAITING,
  notice: WAITING,
  subagent_start: 'subagents',
  subagent_end: 'subagents',
  answer: 'answers',
  turn_end: 'that a turn was interrupted',
};

const USUAL_SECONDS = 60;

const waitsForTheWeb = (client: ClientName, moment: Moment): boolean =>
  moment === 'ask' && !whyClientCannot({ client }, 'prompts');

/** Long enough for a large repository's first snapshot. Codex allows little at an end that is not its own. */
function timeoutSeconds(name: ClientName, event: string, moment: Moment): number {
  if (event === 'Interrupt') return 3;
  if (waitsForTheWeb(name, moment)) return PROMPT_HOOK_SECONDS;
  if (moment !== 'end') return USUAL_SECONDS;
  return name === 'codex' ? 3 : 10;
}

/**
 * The settings are committed, so the line also runs where Waypost is not installed. There, as
 * after any crash, it must print nothing and exit 0: exit code 2 would block the agent.
 */
export function hookCommand(name: ClientName): string {
  return `waypost hook ${name} 2>/dev/null || true`;
}

function entryFor(name: ClientName, event: string, moment: Moment, command: string): object {
  const { hookLayout, timeoutUnit }: Client = CLIENTS[name];
  const timeout = timeoutSeconds(name, event, moment) * (timeoutUnit === 'seconds' ? 1 : 1000);
  return hookLayout === 'flat'
    ? { command, timeout }
    : { hooks: [{ type: 'command', command, timeout }] };
}

/** Each handler of an event, in either layout. */
function handlersOf(text: string, event: string): { path: JSONPath; command: string }[] {
  const listed = (path: JSONPath): ReturnType<typeof handlersOf> => {
    const items = valueAt(text, path);
    return (Array.isArray(items) ? items : []).flatMap((item: unknown, index) =>
      isRecord(item) && typeof item.command === 'string'
        ? [{ path: [...path, index], command: item.command }]
        : listed([...path, index, 'hooks']),
    );
  };
  return listed(['hooks', event]);
}

/** A line that someone adapted, say to run through npx, counts as installed but is not ours to remove. */
function callsOfWaypost(name: ClientName, text: string, event: string): JSONPath[] {
  const call = new RegExp(String.raw`\bwaypost\S* hook ${name}\b`);
  return handlersOf(text, event).flatMap(({ path, command }) => (call.test(command) ? [path] : []));
}

function installedHooks(name: ClientName, text: string): JSONPath[] {
  return Object.keys(CLIENTS[name].events).flatMap((event) => callsOfWaypost(name, text, event));
}

function callsOfGuard(name: ClientName, text: string, event: string): JSONPath[] {
  return handlersOf(text, event).flatMap(({ path, command }) =>
    command.includes(guardMark(name)) ? [path] : [],
  );
}

function installedGuards(name: ClientName, text: string): JSONPath[] {
  return CLIENTS[name].guardEvents.flatMap((event) => callsOfGuard(name, text, event));
}

/** The timeout of each of the guard's hooks, in the client's unit, if it has one. */
export function guardTimeouts(name: ClientName, text: string): (number | undefined)[] {
  return installedGuards(name, text).map(
    (path) => Number(valueAt(text, [...path, 'timeout'])) || undefined,
  );
}

export function lacksGuard(name: ClientName, text: string): boolean {
  return CLIENTS[name].guardEvents.some((event) => callsOfGuard(name, text, event).length === 0);
}

/** `recording` is the other hooks' line, which shows how Waypost is started here. */
function withGuard(name: ClientName, original: string, recording: string): string {
  const { guardEvents, hookLayout }: Client = CLIENTS[name];
  const handler = guardHandler(name, guardLine(name, recording.split(` hook ${name}`)[0]));
  const entry = hookLayout === 'flat' ? handler : { hooks: [handler] };
  return guardEvents
    .filter((event) => callsOfGuard(name, original, event).length === 0)
    .reduce((text, event) => addAt(text, ['hooks', event, -1], entry), original);
}

/** Where every line was adapted in the same way, the plain one would most likely do nothing. */
function commandForNewHooks(name: ClientName, text: string): string {
  const [first, ...rest] = installedHooks(name, text).map((path) =>
    valueAt(text, [...path, 'command']),
  );
  const isAdapted = rest.length > 0 && rest.every((command) => command === first);
  return isAdapted ? String(first) : hookCommand(name);
}

function withEnvironment(name: ClientName, text: string): string {
  if (name !== 'gemini') return text;
  return [...installedHooks(name, text), ...installedGuards(name, text)].reduce(
    withVariables,
    text,
  );
}

/** An earlier version gave a prompt's hook the usual time. Any other is someone's own choice. */
export function withTimeForPrompts(name: ClientName, original: string): string {
  return Object.entries<Moment>(CLIENTS[name].events)
    .flatMap(([event, moment]) =>
      waitsForTheWeb(name, moment) ? callsOfWaypost(name, original, event) : [],
    )
    .map((handler) => [...handler, 'timeout'])
    .filter((path) => valueAt(original, path) === USUAL_SECONDS)
    .reduce((text, path) => addAt(removeAt(text, path), path, PROMPT_HOOK_SECONDS), original);
}

/** Where the installed hooks are, as Codex names them: `session_start:<group>:<handler>`. */
export function hookKeys(name: ClientName, text: string): string[] {
  return [...installedHooks(name, text), ...installedGuards(name, text)].map(
    ([, event, group, , handler]) =>
      `${String(event)
        .replace(/\B[A-Z]/g, '_$&')
        .toLowerCase()}:${group}:${handler}`,
  );
}

function removeHandler(text: string, path: JSONPath): string {
  const group = path.slice(0, 3);
  const siblings = valueAt(text, [...group, 'hooks']);
  const alone = !Array.isArray(siblings) || siblings.length === 1;
  return removeIfEmpty(removeAt(text, alone ? group : path), path.slice(0, 2));
}

export function hooksPart(name: ClientName): Part {
  const client: Client = CLIENTS[name];
  const events = Object.entries(client.events);
  const allEvents = [...new Set([...Object.keys(client.events), ...client.guardEvents])];
  const isHooked = (text: string, event: string): boolean =>
    callsOfWaypost(name, text, event).length > 0;

  return {
    name: 'hooks',
    file: client.hooksFile,

    problem(text) {
      const hooks = valueAt(text, ['hooks']);
      const syntax = jsonProblem(text || EMPTY_JSON);
      if (syntax || hooks === undefined) return syntax;
      if (!isRecord(hooks)) return '"hooks" is not an object';
      const odd = allEvents.find((event) => event in hooks && !Array.isArray(hooks[event]));
      return odd && `"hooks.${odd}" is not a list`;
    },

    isIn: (text) => events.some(([event]) => isHooked(text, event)),

    missedUntilUpgrade(text) {
      const missing = events.filter(([event]) => !isHooked(text, event));
      if (missing.some(([event]) => FIRST_EVENTS.has(event))) return [];
      const missed = new Set(missing.map(([event, moment]) => RECORDED_AT[moment] ?? event));
      if (lacksGuard(name, text)) missed.add('guards');
      if (withEnvironment(name, text) !== text) missed.add('its own variables in GitHub Actions');
      return [...missed];
    },

    add(original) {
      let text = original || EMPTY_JSON;
      if (name === 'cursor' && valueAt(text, ['version']) === undefined) {
        text = addAt(text, ['version'], 1);
      }
      const command = commandForNewHooks(name, text);
      for (const [event, moment] of events) {
        if (!isHooked(text, event))
          text = addAt(text, ['hooks', event, -1], entryFor(name, event, moment, command));
      }
      return withEnvironment(name, withTimeForPrompts(name, withGuard(name, text, command)));
    },

    remove(original) {
      let text = original;
      const lines = [hookCommand(name), guardLine(name)];
      for (const event of allEvents) {
        const ours = handlersOf(text, event).filter(({ command }) => lines.includes(command));
        for (const { path } of ours.reverse()) text = removeHandler(text, path);
      }
      if (text === original) return original;
      text = removeIfEmpty(text, ['hooks']);
      if (name !== 'cursor') return unlessEmpty(text);
      if (unlessEmpty(removeAt(text, ['version'])) === '') return '';
      // Cursor refuses a file without "hooks".
      return valueAt(text, ['hooks']) === undefined ? addAt(text, ['hooks'], {}) : text;
    },
  };
}
