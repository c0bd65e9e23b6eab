// The daemon's process: `daemon.cjs HOME [ROOT...]`. It says on standard output when it listens.
import { runDaemon } from "../daemon/daemon.ts";

const [home, ...roots] = process.argv.slice(2);
process.title = "dowse-daemon";
runDaemon({ home, roots, onListening: () => process.stdout.on("error", () => {}).write("listening\n") }).then(() =>
  process.exit(0),
);
