import { remarkOfComment, type Remark } from '@/lib/domain/remarks';
import type { Follower } from '../sync/follow';
import { saidOn } from '../work/runs/remarks';
import { readRun, type HeldRun } from './driven-run';

/** Shows each message to whoever started the run, since a stage's client has no screen. */
export function showMessages(held: HeldRun, follower: Follower, show: (one: Remark) => void): void {
  const { workspace, id } = held;
  const messages = (): Remark[] => {
    const said = saidOn(workspace, id);
    return said.comments.flatMap((one) => (one.toAgent && remarkOfComment(one, said)) || []);
  };
  const shown = new Set(messages().flatMap(({ id, heardAt }) => (heardAt ? id : [])));
  let known = 0;
  const look = (): undefined => {
    const count = workspace.journal.count('comment', { stream: id });
    // One that waits for the server's word changes no count when that comes.
    if (count === known && (readRun(held)?.unheardIds ?? []).every((one) => shown.has(one))) return;
    known = count;
    for (const message of messages().filter((one) => !shown.has(one.id))) {
      shown.add(message.id);
      show(message);
    }
  };
  // A fault in the journal stops the runner by itself.
  follower.until(look).catch(() => undefined);
}
