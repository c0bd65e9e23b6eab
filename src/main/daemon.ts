// The daemon's process: `daemon.cjs HOME SOCKET [ROOT...]`. It says on standard output when it listens.
import { runDaemon } from "../front/daemon/daemon.ts";

const [home, name, ...roots] = process.argv.slice(2);
process.title = "dowse-daemon";
process.umask(0o077);
runDaemon({ home, name, roots, onListening: () => process.stdout.on("error", () => {}).write("listening\n") }).then(
  () => process.exit(0),
);
