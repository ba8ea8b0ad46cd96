// What about this machine would damage the journal, or stop the hooks one day.
import { networkDiskOf } from '@/lib/sqlite/network-disk';
import type { Workspace } from '../../store/workspace/workspace';
import { ownProgram } from '../../sync/background';
import type { Finding } from './check';

/** Where nvm, fnm, asdf, mise and nodenv keep the global packages of one version of Node. */
const OF_ONE_NODE =
  /\/(?:versions(?:\/node)?|node-versions|installs\/node(?:js)?)\/v?(\d+\.\d+\.\d+)\/(?:installation\/)?lib\/node_modules\//;

export function onNetworkDisk({ home }: Workspace): Finding[] {
  const kind = networkDiskOf(home);
  if (!kind) return [];
  return [
    {
      status: 'warning',
      message: `${home} is on a network disk (${kind}), where the journal can be damaged.`,
      hint: 'Move the folder to a local disk, and set WAYPOST_HOME to it.',
    },
  ];
}

export function installedForOneNode(cli = ownProgram().at(-1) ?? ''): Finding[] {
  const version = OF_ONE_NODE.exec(cli)?.[1];
  if (!version) return [];
  return [
    {
      status: 'warning',
      message: `Waypost is installed for Node ${version} alone. Where a project picks another, "waypost" is not on PATH: nothing is recorded, and no guard holds.`,
      hint: 'Uninstall it, install it with `npm install --global --prefix ~/.local <package>`, and put ~/.local/bin on PATH.',
    },
  ];
}
