import { resolve } from "node:path";

/** The directory that holds all that dowse stores. `userHome` is asked only when no variable says where that is. */
export function homeOf(env: Readonly<Record<string, string | undefined>>, userHome: () => string): string {
  if (env.DOWSE_HOME) return resolve(env.DOWSE_HOME);
  if (process.platform === "win32") return resolve(env.LOCALAPPDATA || `${userHome()}/AppData/Local`, "dowse");
  if (process.platform === "darwin") return resolve(userHome(), "Library/Application Support/dowse");
  // The XDG specification has a relative value ignored.
  return resolve(env.XDG_DATA_HOME?.startsWith("/") ? env.XDG_DATA_HOME : `${userHome()}/.local/share`, "dowse");
}

/** Where the daemon's socket lies, and the files by which watchers wait for their events. */
export const runDirectoryOf = (home: string): string => resolve(home, "run");
