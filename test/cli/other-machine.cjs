// Preloaded, it makes this machine look like another.
const fs = process.getBuiltinModule('node:fs');

const { AS_PLATFORM, AS_NODE, AS_NFS } = process.env;
if (AS_PLATFORM) Object.defineProperty(process, 'platform', { value: AS_PLATFORM });
if (AS_NODE) Object.defineProperty(process.versions, 'node', { value: AS_NODE });
if (AS_NFS) {
  const read = fs.readFileSync;
  fs.readFileSync = (path, ...rest) =>
    path === '/proc/self/mounts' ? `files:/export ${AS_NFS} nfs4 rw 0 0\n` : read(path, ...rest);
}
