import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Input } from '@/components/ui/field';
import type { ChangedFile } from '@/lib/server/features/diffs/types';
import { FileTree } from './file-tree';
import { isNamed } from './review';
import type { Viewed } from './use-viewed';

const FILES_LISTED = 1000;

interface Props {
  files: ChangedFile[];
  marks: Viewed['marks'];
  /** The file that the reader is in. */
  current: string;
  onPick: () => void;
  onClose: () => void;
}

/** The file tree, for a window that has no room for it beside the diff. */
export function FileSheet({ files, onClose, ...tree }: Props): ReactNode {
  const [filter, setFilter] = useState('');
  const matching = files.filter((file) => isNamed(file, filter.trim().toLowerCase()));
  return (
    <Dialog label="Changed files" onClose={onClose} className="max-w-md">
      <div className="sticky top-0 flex items-center gap-2 border-b bg-surface p-3">
        <h2 className="font-semibold">Files</h2>
        {/* First in order, or opening the list would bring up the keyboard. */}
        <Button
          variant="ghost"
          size="icon"
          aria-label="Close"
          className="order-last"
          onClick={onClose}
        >
          <X />
        </Button>
        <Input
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      </div>
      <div className="p-2">
        <FileTree files={matching.slice(0, FILES_LISTED)} {...tree} />
        {matching.length === 0 && <p className="p-2 text-muted">No changed file has that name.</p>}
        {matching.length > FILES_LISTED && (
          <p className="p-2 text-muted">Type a name to find the other files.</p>
        )}
      </div>
    </Dialog>
  );
}
