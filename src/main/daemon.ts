// The daemon's process: `daemon.js HOME [ROOT...]`. It says on standard output when it listens.
import { runDaemon } from "../daemon/daemon.ts";

const [home, ...roots] = process.argv.slice(2);
process.title = "dowse-daemon";
await runDaemon({ home, roots, onListening: () => process.stdout.on("error", () => {}).write("listening\n") });
process.exit(0);
