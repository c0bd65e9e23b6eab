// Sees each step by which a rewrite changes the disk, in this process or, when preloaded, in the command's.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

/** Calls `onStep(name, path, to)` before each step in one of these directories. Returns how to stop. */
function watchSteps(directories, onStep) {
  const paths = new Map();
  const restores = [];
  // Node keeps the functions that it finds when it first loads a module of its own.
  let isWatching = true;
  const step = (name, file, to) => {
    const path = String(paths.get(file) ?? file);
    if (isWatching && directories.some((directory) => path.startsWith(directory))) onStep(name, path, to && String(to));
  };
  const wrap = (owner, name, wrapper) => {
    const real = owner[name];
    owner[name] = (...args) => wrapper(real, ...args);
    restores.push(() => Object.assign(owner, { [name]: real }));
  };
  wrap(fs, "openSync", (real, path, flags, mode) => {
    if (String(flags).startsWith("w")) step("create", path);
    const fd = real(path, flags, mode);
    paths.set(fd, path);
    return fd;
  });
  const plain = { writeFileSync: "write", fchmodSync: "chmod", fsync: "sync", unlinkSync: "remove" };
  for (const [owner, names] of [
    [fs, { ...plain, renameSync: "rename", linkSync: "link" }],
    [fs.promises, { rename: "rename", rm: "remove" }],
  ]) {
    for (const [name, kind] of Object.entries(names)) {
      wrap(owner, name, (real, ...args) => {
        step(kind, args[0], kind === "rename" || kind === "link" ? args[1] : undefined);
        return real(...args);
      });
    }
  }
  wrap(fs.promises, "open", async (real, path, ...rest) => {
    const handle = await real(path, ...rest);
    const sync = handle.sync.bind(handle);
    handle.sync = async () => {
      step("sync", path);
      await sync();
    };
    return handle;
  });
  syncBuiltinESMExports();
  return () => {
    isWatching = false;
    for (const restore of restores) restore();
    syncBuiltinESMExports();
  };
}

module.exports = { watchSteps };

if (process.env.FAULT) {
  let { directories, name, skip, signal } = JSON.parse(process.env.FAULT);
  watchSteps(directories, (step) => {
    if (step === name && skip-- === 0) process.kill(process.pid, signal);
  });
}
