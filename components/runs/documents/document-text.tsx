import { MessageSquarePlus } from 'lucide-react';
import { createContext, use, useMemo, useState, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import { CommentCard, CommentForm } from '@/components/diff/comments';
import {
  placeOf,
  useLineComments,
  useLineDraftActions,
  useLineDrafts,
} from '@/components/diff/line-drafts';
import { isOnDocument, useReview } from '@/components/diff/review';
import { quoteOf } from '@/components/diff/target';
import { COMPONENTS } from '@/components/ui/markdown';
import { isCheapToParse } from '@/lib/domain/markdown/cost';
import { REMARK_PLUGINS } from '@/lib/domain/markdown/plugins';
import { spellOutHidden } from '@/lib/domain/diff/visible';
import type { Artifact } from '@/lib/domain/model';
import { lineIn, markBlocks } from './blocks';
import './document.css';

interface Threads {
  start?: (line: number) => void;
  placed: { line: number | undefined; node: ReactNode }[];
}

const ThreadContext = createContext<Threads>({ placed: [] });

interface BlockProps {
  line: number;
  from?: number;
  to?: number;
  children: ReactNode;
}

function Block({ line, from = line, to = line, children }: BlockProps): ReactNode {
  const { start, placed } = use(ThreadContext);
  const here = placed.filter(({ line: at = 0 }) => from <= at && at <= to);
  return (
    <div className="document-block" data-line={line}>
      {start && (
        <button type="button" aria-label={`Comment on line ${line}`} onClick={() => start(line)}>
          <MessageSquarePlus />
        </button>
      )}
      {children}
      {here.length > 0 && <div className="document-thread">{here.map(({ node }) => node)}</div>}
    </div>
  );
}

const WITH_BLOCKS: Components = {
  ...COMPONENTS,
  div({ node, children }) {
    const { dataLine, dataFrom, dataTo } = node?.properties ?? {};
    return (
      <Block line={Number(dataLine)} from={Number(dataFrom)} to={Number(dataTo)}>
        {children}
      </Block>
    );
  },
};

function drawn(lines: string[], isRendered: boolean): ReactNode {
  const visible = lines.map(spellOutHidden);
  const children = visible.join('\n');
  if (isRendered && isCheapToParse(children)) {
    const plugins = { remarkPlugins: REMARK_PLUGINS, rehypePlugins: [markBlocks] };
    return (
      <div className="markdown">
        {ReactMarkdown({ children, components: WITH_BLOCKS, ...plugins })}
      </div>
    );
  }
  return (
    <div className="document-source">
      {visible.map((text, index) => (
        <Block key={index} line={index + 1}>
          <code data-line={index + 1}>{text}</code>
        </Block>
      ))}
    </div>
  );
}

interface Props {
  artifact: Artifact;
  text: string;
  /** As Markdown, and not line by line. */
  isRendered: boolean;
}

/** A document, with the review's comments under the lines that they are about. */
export function DocumentText({ artifact: { id, path }, text, isRendered }: Props): ReactNode {
  const { project, runId, to: checkpointId, approvalId } = useReview();
  const lines = useMemo(() => text.split(/\r\n?|\n/), [text]);
  const content = useMemo(() => drawn(lines, isRendered), [lines, isRendered]);
  const said = useLineComments(project, runId).data;
  const drafts = useLineDrafts(runId, path);
  const actions = useLineDraftActions(project, runId);
  const [started, setStarted] = useState<string>();

  const start = (line: number): void => {
    const anchor = { checkpointId, path, line, side: 'new' } as const;
    const draft = { anchor, artifactId: id, quote: quoteOf(lines[line - 1] ?? ''), approvalId };
    actions.start(draft);
    setStarted(placeOf(draft));
  };
  const document = { checkpointId, paths: [path] };
  const placed = [
    ...(said?.comments ?? [])
      .filter((comment) => isOnDocument(document, comment))
      .map((comment) => {
        const line = lineIn(lines, id, comment);
        return { line, node: <CommentCard key={comment.id} comment={comment} withPlace={!line} /> };
      }),
    ...drafts
      .filter((draft) => isOnDocument(document, draft))
      .map((draft) => {
        const [key, line] = [placeOf(draft), lineIn(lines, id, draft)];
        const form = { project, runId, approvalId, draft, autoFocus: key === started };
        return { line, node: <CommentForm key={key} {...form} withPlace={!line} /> };
      }),
  ];
  const adrift = placed.filter(({ line }) => !line);

  return (
    <div className="document">
      {adrift.length > 0 && (
        <div className="document-thread">
          <p className="text-xs text-muted">On lines that have since been changed:</p>
          {adrift.map(({ node }) => node)}
        </div>
      )}
      <ThreadContext value={{ placed, start: said?.mayComment ? start : undefined }}>
        {content}
      </ThreadContext>
    </div>
  );
}
