// Loaded with --require. Kills the process at its nth step, so that a seed fixes where a kill lands
// however busy the machine is. A step is a write to a file or a socket, a reply, or the time being
// read for an event that is about to be stored.
const fs = process.getBuiltinModule('node:fs');
const { Socket } = process.getBuiltinModule('node:net');
const { IncomingMessage } = process.getBuiltinModule('node:http');

let left = Number(process.env.KILL_AT_STEP);
// The processes that this one starts are left alone.
delete process.env.KILL_AT_STEP;
delete process.env.NODE_OPTIONS;

const STEPS = [
  [fs, ['writeFileSync', 'appendFileSync', 'renameSync', 'rmSync']],
  [Socket.prototype, ['write']],
  [IncomingMessage.prototype, ['_read']],
  [Date.prototype, ['toISOString']],
];
for (const [owner, names] of STEPS) {
  for (const name of names) {
    const step = owner[name];
    owner[name] = function (...args) {
      if (--left === 0) process.kill(process.pid, 'SIGKILL');
      return step.apply(this, args);
    };
  }
}
