import type { ReactNode } from 'react';
import { Facts } from '@/components/ui/facts';
import type { HeldCall } from '@/lib/domain/model';
import { Exact, ExactBlock } from './exact-text';

export function Call({ call }: { call: HeldCall }): ReactNode {
  const { tool, command, input, paths = [], folder, branch } = call;
  return (
    <>
      {command !== undefined && <ExactBlock label="Command" text={command} />}
      {paths.length > 0 && <ExactBlock label="Writes to" text={paths.join('\n')} />}
      <Facts
        facts={{
          Tool: <Exact>{tool}</Exact>,
          Folder: folder === '.' ? 'Top of the workspace' : <Exact>{folder}</Exact>,
          Branch: branch && <Exact>{branch}</Exact>,
        }}
      />
      {input !== undefined && <ExactBlock label="Input" text={input} />}
    </>
  );
}
