'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Folder, Layers, LoaderCircle, Search, User, type LucideIcon } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { fetchJson } from '@/components/live/fetch-json';
import { destinationsOf } from '@/components/shell/destinations';
import type { ShellData } from '@/components/shell/sidebar';
import { applyTheme, THEMES } from '@/components/shell/theme-switch';
import { Kbd } from '@/components/ui/badge';
import { ErrorNotice } from '@/components/ui/notice';
import { HIT_KINDS, hitHref, hitLabel, searchHref, type Hit } from './hits';
import { Marked } from './marked';

interface Choice {
  value: string;
  icon: LucideIcon;
  label: ReactNode;
  detail?: ReactNode;
  aside?: ReactNode;
  choose: () => void;
}

type ProjectHit = Hit & { project: string };

const TYPING_PAUSE_MS = 120;
const HITS_SHOWN = 8;

function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

async function findHits(projects: string[], q: string, signal: AbortSignal): Promise<ProjectHit[]> {
  const inProject = async (project: string): Promise<ProjectHit[]> => {
    const url = `/api/ui/${project}/search?${new URLSearchParams({ q })}`;
    return (await fetchJson<Hit[]>(url, signal)).map((hit) => ({ ...hit, project }));
  };
  const hits = (await Promise.all(projects.map(inProject))).flat();
  const exactness = ({ id, snippet }: Hit): number => Number(snippet === q || id.startsWith(q));
  if (projects.length > 1)
    hits.sort((a, b) => exactness(b) - exactness(a) || Date.parse(b.at) - Date.parse(a.at));
  return hits.slice(0, HITS_SHOWN);
}

function commandsFor(
  { project, projects }: ShellData,
  go: (href: string) => void,
  done: () => void,
): Choice[] {
  const page = (label: string, icon: LucideIcon, href: string, aside?: ReactNode): Choice => ({
    value: label,
    label,
    icon,
    aside,
    choose: () => go(href),
  });
  const keys = (key: string): ReactNode => (
    <span aria-hidden className="flex gap-1 pointer-coarse:hidden">
      <Kbd>G</Kbd>
      <Kbd>{key.toUpperCase()}</Kbd>
    </span>
  );
  return [
    ...destinationsOf(project).map(({ label, icon, href, key }) =>
      page(`Go to ${label}`, icon, href, keys(key)),
    ),
    ...(project ? [page('Inbox of all projects', Layers, '/inbox')] : []),
    ...projects
      .filter(({ slug }) => slug !== project?.slug)
      .map(({ slug, name }) => ({
        ...page(`Open ${name}`, Folder, `/${slug}`),
        value: `Open ${name} ${slug}`,
      })),
    page('Account', User, '/account'),
    ...THEMES.map(({ theme, label, icon }) => ({
      value: label,
      label,
      icon,
      choose() {
        applyTheme(theme);
        done();
      },
    })),
  ];
}

function Group({ heading, choices }: { heading: string; choices: Choice[] }): ReactNode {
  if (choices.length === 0) return null;
  return (
    <Command.Group heading={<p className="px-2.5 pt-2 pb-1 text-xs text-muted">{heading}</p>}>
      {choices.map(({ value, icon: Icon, label, detail, aside, choose }) => (
        <Command.Item
          key={value}
          value={value}
          onSelect={choose}
          className="flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 py-1.5 data-[selected=true]:bg-hover"
        >
          <Icon className="size-4 shrink-0 text-muted" strokeWidth={1.75} />
          <span className="min-w-0 flex-1">
            <span className="block truncate">{label}</span>
            {detail && <span className="block truncate text-xs text-muted">{detail}</span>}
          </span>
          <span className="shrink-0 text-xs text-muted">{aside}</span>
        </Command.Item>
      ))}
    </Command.Group>
  );
}

interface PaletteProps extends ShellData {
  query: string;
  onQuery: (query: string) => void;
  onClose: () => void;
}

/** Searches the project, or outside one all of the person's projects, and runs commands. */
export function Palette({ query, onQuery, onClose, ...shell }: PaletteProps): ReactNode {
  const { project, projects } = shell;
  const router = useRouter();
  const typed = query.trim();
  const words = useSettled(typed);
  const scope = (project ? [project] : projects).map(({ slug }) => slug);
  const { data, error, isFetching } = useQuery({
    queryKey: ['search', scope, words],
    queryFn: ({ signal }) => findHits(scope, words, signal),
    enabled: words !== '',
    staleTime: 0,
    placeholderData: keepPreviousData,
  });
  const go = (href: string): void => {
    onClose();
    router.push(href);
  };

  const commands = commandsFor(shell, go, onClose).filter(({ value }) =>
    value.toLowerCase().includes(typed.toLowerCase()),
  );
  const hits = (typed ? (data ?? []) : []).map((hit, index): Choice => ({
    value: `${index} ${hit.kind} ${hit.id}`,
    icon: HIT_KINDS[hit.kind].icon,
    label: <Marked text={hit.title} query={words} />,
    detail: hit.snippet && hit.snippet !== hit.title && <Marked text={hit.snippet} query={words} />,
    aside: hitLabel(hit) + (project ? '' : ` in ${hit.project}`),
    choose: () => go(hitHref(hit.project, hit)),
  }));
  if (project && typed) {
    const choose = (): void => go(searchHref(project.slug, { q: typed }));
    hits.push({ value: 'all results', icon: Search, label: `All results for “${typed}”`, choose });
  }

  // Results arrive after the keys, so the first row is selected until the person picks another.
  const [picked, setPicked] = useState<{ among: string; value: string }>();
  const choices = [...commands, ...hits];
  const among = choices.map(({ value }) => value).join();
  const busy = isFetching || words !== typed;

  return (
    <Command
      label="Search and commands"
      shouldFilter={false}
      loop
      vimBindings={false}
      value={picked?.among === among ? picked.value : (choices[0]?.value ?? '')}
      onValueChange={(value) => setPicked({ among, value })}
    >
      <div className="flex items-center gap-3 border-b px-4">
        {busy ? (
          <LoaderCircle className="size-4 animate-spin text-muted" />
        ) : (
          <Search className="size-4 text-muted" />
        )}
        <Command.Input
          autoFocus
          data-autofocus
          value={query}
          onValueChange={onQuery}
          maxLength={200}
          placeholder="Search runs, notes, files and commits, or type a command"
          className="h-12 min-w-0 flex-1 text-base outline-none pointer-coarse:text-[16px]"
        />
      </div>
      <ErrorNotice error={error} className="m-2" />
      <Command.List className="max-h-[min(28rem,60dvh)] scroll-py-2 overflow-y-auto p-1.5">
        <Group heading="Commands" choices={commands} />
        <Group heading={data?.length || busy ? 'Results' : 'No results'} choices={hits} />
      </Command.List>
      {choices.length === 0 && !busy && (
        <p className="pb-6 text-center text-muted">Nothing matches.</p>
      )}
    </Command>
  );
}
