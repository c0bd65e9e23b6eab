// A real Gitea on loopback, for tests. It reaches nothing but loopback, and keeps nothing once it ends.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { send } from "../../src/sources/http.ts";
import { handOver, install, type Service, startService, unprivileged } from "../services.ts";

const USER = "owner";

export interface GiteaOptions {
  /** Default: any that is free. */
  readonly port?: number;
  /** The most items of a listing's page. Default: Gitea's 50. */
  readonly pageSize?: number;
}

export interface Gitea extends Service {
  readonly url: string;
  /** Its only user, an administrator. */
  readonly user: string;
  readonly password: string;
  /** That user's, with every scope. */
  readonly token: string;
}

/** Without conda's git, which would not work from another directory than it was installed in. It takes the one on PATH. */
export const installGitea = (): Promise<string> => install("Gitea", "1.25.5", "--no-deps");

async function freePort(wanted: number): Promise<number> {
  const server = createServer().listen(wanted, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const settingsOf = (
  port: number,
  pageSize: number,
): string => `RUN_USER = ${unprivileged.uid ? "nobody" : userInfo().username}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[webhook]
ALLOWED_HOST_LIST = loopback
[service]
DISABLE_REGISTRATION = true
[openid]
ENABLE_OPENID_SIGNIN = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`;

export async function startGitea({ port: wanted = 0, pageSize = 50 }: GiteaOptions = {}): Promise<Gitea> {
  const program = join(await installGitea(), "bin", "gitea");
  const port = await freePort(wanted);
  const [url, home] = [`http://127.0.0.1:${port}`, mkdtempSync(join(tmpdir(), "dowse-gitea-"))];
  writeFileSync(join(home, "app.ini"), settingsOf(port, pageSize));
  handOver(home);
  const place = ["--work-path", home, "--config", join(home, "app.ini")];
  const env = { PATH: process.env.PATH, HOME: home };
  const probe = () =>
    send(new URL("/api/healthz", url), { env: {} }).then(
      ({ status }) => (status === 200 ? { url } : undefined),
      () => undefined,
    );
  const service = await startService({ name: "Gitea", command: [program, ...place, "web"], home, env, probe });
  try {
    const password = randomUUID();
    const create = `admin user create --admin --username ${USER} --email ${USER}@example.com --password ${password}`;
    const args = [...place, ...create.split(" "), "--must-change-password=false", "--access-token"];
    const { stdout } = await promisify(execFile)(program, args, { cwd: home, env, ...unprivileged });
    const [token] = /\b[0-9a-f]{40}\b/.exec(stdout) ?? [];
    if (!token) throw new Error(`Gitea made no token: ${stdout}`);
    return { ...service, user: USER, password, token };
  } catch (error) {
    await service.kill();
    throw error;
  }
}
