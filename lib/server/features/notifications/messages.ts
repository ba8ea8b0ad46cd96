// A notice as Slack takes it, and as a Standard Webhook.
import { Webhook } from 'standardwebhooks';
import type { Notice } from './notices';
import type { Message } from './post';

export interface Letter {
  id: string;
  notice: Notice;
  createdAt: Date;
  /** Absent for a device's test. */
  project?: { slug: string; name: string };
  /** The page that the notice is about. */
  url: string;
}

/** Without this, an agent's text could mention `<!channel>` or disguise a link. */
function escapeSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function slackMessage({ notice, project, url }: Letter): Message {
  const plain = (text: string): object => ({
    type: 'plain_text',
    text: escapeSlack(text),
    emoji: false,
  });
  const lines = [notice.summary, notice.title, notice.detail].filter(Boolean).join('\n');
  const link = { type: 'mrkdwn', text: `<${url}|Open in Waypost>`, verbatim: true };
  const body = {
    text: escapeSlack([notice.summary, notice.title].filter(Boolean).join(': ')),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'section', text: plain(lines) },
      { type: 'context', elements: [link, plain(project?.name ?? 'Waypost')] },
    ],
  };
  return { headers: {}, body: JSON.stringify(body) };
}

export function webhookMessage(letter: Letter, secret: string, now: Date): Message {
  const { id, notice, project, url } = letter;
  const { summary, title, detail, fields } = notice;
  const body = JSON.stringify({
    type: notice.topic,
    timestamp: letter.createdAt.toISOString(),
    data: { project, summary, title, detail, url, ...fields },
  });
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
  return { headers, body };
}
