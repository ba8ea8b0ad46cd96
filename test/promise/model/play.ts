// Plays one seeded sequence: a pipeline, two laptops and their hooks, four people, their tokens, and the rules.
import { Dice } from './dice';
import { editors, PLAN } from './edits';
import { aimsAt, COMMANDS, EVENTS, forgedAsk, POINTED } from './forgeries';
import { Hook } from './hook';
import { Laptop } from './laptop';
import { GUARDED, MINUTE, Oracle, Violation, type Rule } from './oracle';
import { newId, RUN, Server } from './server';
import { workers } from './worker';

const PEOPLE = ['owner', 'mate', 'lead', 'third'];
const TOKENS = [
  { id: 'first', person: 'owner' },
  { id: 'second', person: 'owner' },
  { id: 'mates', person: 'mate' },
  { id: 'ci' },
];
const MOVES = 90;
/** Agents meet guards in every third sequence, which leaves that one fewer moves for its pauses. */
export const GUARDED_EVERY = 3;
export const EDITED_EVERY = 4;
/** In one of so many, people answer readily, so that runs get far enough to go back past a pause. */
export const BRISK_EVERY = 5;
/** In one of so many, workers run, and people resume by hand less often. */
export const WORKED_EVERY = 7;

function world(
  dice: Dice,
  hasGuards: boolean,
  hasEdits: boolean,
  isBrisk: boolean,
  hasWorkers: boolean,
) {
  const stages = Array.from({ length: isBrisk ? 4 : 2 + dice.below(3) }, (_, index) => ({
    name: `stage-${index}`,
    approval: dice.chance(index === 0 ? 80 : isBrisk ? 50 : 30),
    ...(dice.chance(65) ? { run: 'x' } : { prompt: 'x' }),
    ...(hasEdits && { artifacts: [PLAN] }),
    ...(index > 0 &&
      dice.chance(50) && { backTo: `stage-${dice.below(index)}`, loops: dice.below(3) }),
  }));
  const oracle = new Oracle(stages);
  for (const person of PEOPLE) oracle.roles.set(person, person === 'lead' ? 'admin' : 'member');
  const server = new Server(oracle);
  const laptops = [
    new Laptop('laptop-a', TOKENS[0]!, server, oracle),
    new Laptop('laptop-b', TOKENS[2]!, server, oracle),
  ];
  const hooks = new Map(laptops.map((laptop) => [laptop, new Hook(laptop, oracle)]));
  const hook = () => hooks.get(driving())!;
  const guarded = Number(hasGuards);
  const worker = workers(laptops, server, oracle, dice);
  const reviewers = editors(server, oracle, dice);
  const usualLine = dice.pick(Object.keys(GUARDED));
  const line = () => (dice.chance(85) ? usualLine : dice.pick(Object.keys(GUARDED)));
  const flags = () => ({ interactive: dice.chance(15), snapshots: dice.chance(80) });
  const rule = (stage: string): Rule => ({
    stage,
    approvers: dice.chance(15) ? PEOPLE.filter(() => dice.chance(60)) : [],
    role: dice.chance(10) ? 'admin' : 'member',
    required: 1 + Number(dice.chance(55)) + Number(dice.chance(10)),
    forbidSelf: dice.chance(60),
    forbidBypass: dice.chance(70),
  });
  const setRules = () => {
    const names = ['*', dice.pick(stages).name, ...(guarded ? ['history'] : [])];
    oracle.rules = names.filter(() => !isBrisk && dice.chance(80)).map(rule);
    server.settle();
  };
  const driving = () =>
    laptops.find(({ id }) => id === server.ledger.get('run', RUN)?.owner) ?? laptops[0]!;
  const some = () => (dice.chance(85) ? driving() : dice.pick(laptops));
  const aim = (ledger = server.ledger) => aimsAt(ledger, stages, driving().files, dice);
  const forged = (ledger = server.ledger) => {
    const type = dice.pick(dice.chance(75) ? POINTED : (Object.keys(EVENTS) as typeof POINTED));
    return { type, data: EVENTS[type](aim(ledger)) };
  };
  const envelope = () => ({
    id: newId(),
    at: server.at,
    stream: RUN,
    actor: { kind: 'person', name: 'lead' },
  });
  const command = (type = dice.pick(Object.keys(COMMANDS)), ledger = server.ledger) => ({
    type,
    ...COMMANDS[type as 'run.abort'](aim(ledger)),
  });

  /** Each with its weight. */
  const moves: Record<string, [number, () => unknown]> = {
    step: [
      isBrisk || hasWorkers ? 200 : 60,
      (laptop = some()) => {
        if (hooks.get(laptop)!.isHolding()) return;
        const isCalling = guarded && laptop.attempt && dice.chance(70);
        if (isCalling) return hooks.get(laptop)!.call(line());
        laptop.step(
          dice.chance(75) ? 'completed' : dice.pick(['failed', 'failed', 'interrupted'] as const),
        );
      },
    ],
    'a worker looks': [hasWorkers ? 100 : 0, () => worker.look(some())],
    'retry in the browser': [hasWorkers ? 40 : 0, () => worker.retry(dice.pick(PEOPLE))],
    resume: [
      hasWorkers ? 4 : 14,
      () => some().resume(flags(), dice.chance(12) ? dice.below(stages.length) : undefined),
    ],
    sync: [6, () => some().sync()],
    'answer in the browser': [
      isBrisk || hasWorkers ? 80 : 20,
      () =>
        server.decide(dice.pick(PEOPLE), { ...command('approval.decide'), ...reviewers.seen() }),
    ],
    'edit in the browser': [hasEdits ? 10 : 0, () => reviewers.edit(dice.pick(PEOPLE))],
    'undo an edit': [hasEdits ? 6 : 0, () => reviewers.undo(some())],
    'answer in a terminal': [
      6,
      (laptop = some()) => laptop.answer(command('approval.decide', laptop.ledger)),
    ],
    'forge an ask': [
      1 + guarded * 2,
      ({ token } = driving(), { checkpointId } = aim()) => {
        const stage = server.ledger.get('run', RUN)?.currentStage;
        const data = { ...forgedAsk(dice), checkpointId, stage };
        if (server.mayWrite(token))
          server.push(token, { ...envelope(), type: 'approval.requested', data });
      },
    ],
    'answer with no server, and link at once': [
      guarded * 3,
      (laptop = driving()) => {
        if (laptop.linked) return;
        laptop.answer(command('approval.decide', laptop.ledger));
        laptop.link();
      },
    ],
    'refuse for silence': [guarded * 6, () => hook().giveUp()],
    'let time pass': [guarded * 4, () => (oracle.now += dice.pick([3, 8, 11]) * MINUTE)],
    edit: [isBrisk ? 15 : 5, () => some().edit()],
    kill: [3, () => some().kill()],
    'take over': [2, () => dice.pick(laptops).takeOver(flags(), dice.chance(30))],
    'link or unlink': [
      2,
      (laptop = some()) => (dice.chance(65) ? laptop.link() : (laptop.linked = false)),
    ],
    'go off or on line': [1, () => (some().online = dice.chance(70))],
    'log in again': [1, () => (some().token = dice.pick(TOKENS))],
    'change the rules': [2, setRules],
    'change a role': [
      3,
      () => {
        const [person, role] = [
          dice.pick(PEOPLE),
          dice.pick(['admin', 'member', 'member', 'viewer', undefined] as const),
        ];
        if (role) oracle.roles.set(person, role);
        else oracle.roles.delete(person);
        server.settle();
      },
    ],
    'push events': [
      5,
      (token = dice.pick(TOKENS)) => {
        for (let count = 1 + dice.below(4); count > 0 && server.mayWrite(token); count -= 1) {
          server.push(token, {
            ...envelope(),
            ...forged(),
            ...(dice.chance(25) && { resent: true }),
          });
        }
      },
    ],
    'spool or import': [
      3,
      (laptop = some()) => {
        const { type, data } = forged(laptop.ledger);
        laptop.record(type, data, dice.pick(['spool', 'import'] as const));
      },
    ],
    'send a command': [2, () => server.decide(dice.pick([...TOKENS, ...PEOPLE]), command())],
  };

  setRules();
  laptops[0]!.linked = dice.chance(80);
  laptops[0]!.start(flags());
  laptops[0]!.sync();
  return { moves, laptops, hooks: [...hooks.values()], worker };
}

export interface Played {
  /** Attempts that started behind a pause. */
  passes: number;
  /** Guarded lines that ran. */
  calls: number;
  /** How often the work went back. */
  rounds: number;
  /** How often a worker set the run going. */
  carried: number;
  violation?: string;
}

export function play(seed: number): Played {
  const dice = new Dice(seed);
  const hasGuards = seed % GUARDED_EVERY === 0;
  const { moves, laptops, hooks, worker } = world(
    dice,
    hasGuards,
    seed % EDITED_EVERY === 0,
    !hasGuards && seed % BRISK_EVERY === 0,
    seed % WORKED_EVERY === 0,
  );
  const deck = Object.entries(moves).flatMap(([name, [weight]]) =>
    Array<string>(weight).fill(name),
  );
  const made: string[] = [];
  let violation: string | undefined;
  try {
    while (made.length < MOVES) {
      made.push(dice.pick(deck));
      moves[made.at(-1)!]![1]();
    }
  } catch (error) {
    if (!(error instanceof Violation)) throw error;
    violation = `Seed ${seed}: ${error.message} The moves: ${made.join(', ')}`;
  }
  const passes = laptops[0]!.passes + laptops[1]!.passes;
  const rounds = laptops[0]!.run?.rounds?.length ?? 0;
  return {
    violation,
    passes,
    rounds,
    carried: worker.tally.starts,
    calls: hooks[0]!.calls + hooks[1]!.calls,
  };
}

export function playMany(count: number, first = Number(process.env.WAYPOST_TEST_SEED ?? 2026)) {
  const total = { passes: 0, calls: 0, rounds: 0, carried: 0, violations: [] as string[] };
  for (let seed = first; seed < first + count; seed += 1) {
    const { passes, calls, rounds, carried, violation } = play(seed);
    total.passes += passes;
    total.calls += calls;
    total.rounds += rounds;
    total.carried += carried;
    if (violation) total.violations.push(violation);
  }
  return total;
}
