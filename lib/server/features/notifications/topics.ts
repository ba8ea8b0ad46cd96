/** What a target can subscribe to. A topic is also the `type` of a webhook's body. */
export const TOPICS = {
  'approval.requested': { label: 'A run waits for approval', byDefault: true },
  'approval.reminder': { label: 'An approval is overdue', byDefault: true },
  'approval.decided': { label: 'An approval is decided or bypassed', byDefault: false },
  'run.failed': { label: 'A run fails', byDefault: true },
  'run.completed': { label: 'A pipeline completes', byDefault: false },
  'handoff.written': { label: 'A handoff is ready', byDefault: true },
  'lesson.proposed': { label: 'A lesson is proposed', byDefault: false },
} as const;

export type Topic = keyof typeof TOPICS;

export const TOPIC_NAMES = Object.keys(TOPICS) as [Topic, ...Topic[]];

/**
 * What a person can have pushed to their devices. A message that has not reached a device within
 * `keptMinutes` is dropped: an agent in the middle of its work does not wait as long as a run does.
 */
export const PUSH_TOPICS = {
  guard: { label: 'A guarded call waits for a yes', urgency: 'high', keptMinutes: 60 },
  question: { label: 'An agent asks a question', urgency: 'high', keptMinutes: 60 },
  prompt: { label: 'My own agent waits at its prompt', urgency: 'high', keptMinutes: 60 },
  review: { label: 'A run waits for approval', urgency: 'high', keptMinutes: 24 * 60 },
  reminder: { label: 'An approval is overdue', urgency: 'normal', keptMinutes: 24 * 60 },
} as const;

export type PushTopic = keyof typeof PUSH_TOPICS;

export const PUSH_TOPIC_NAMES = Object.keys(PUSH_TOPICS) as [PushTopic, ...PushTopic[]];

/** From `User.pushTopics`. Someone who has never chosen gets everything. */
export function chosenTopics(stored: string | null): PushTopic[] {
  return stored === null ? PUSH_TOPIC_NAMES : JSON.parse(stored);
}
