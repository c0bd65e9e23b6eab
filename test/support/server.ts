import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { bin } from "./product.ts";

export const TOKEN = "the-token-of-these-tests-0123456789";

/** The address of a starting server, once it is ready. */
export function readyUrlOf(child) {
  let log = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", function read(data) {
      log += data;
      const ready = /"event":"ready","url":"([^"]+)"/.exec(log);
      if (!ready) return;
      child.stderr.off("data", read);
      resolve(ready[1]);
    });
    child.on("close", () => reject(new Error(log)));
  });
}

/** Runs the built `dowse serve` on a free port of loopback, and resolves when it is ready. The caller must `stop` it. */
export async function startServer(home, args = [], extraEnv = {}) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, DOWSE_HOME: home, DOWSE_TOKEN: TOKEN, ...extraEnv };
  const child = spawn(process.execPath, [bin, "serve", "--port", "0", ...args], { env });
  const exited = once(child, "close").then(([status]) => status);
  let log = "";
  child.stderr.on("data", (data) => {
    log += data;
  });
  const url = await readyUrlOf(child);

  /** Any request, with its target and headers exactly as given. */
  const send = (path, { headers = { authorization: `Bearer ${TOKEN}` }, body, ...options } = {}) =>
    new Promise((resolve, reject) => {
      const outgoing = request(url, { path, headers, ...options }, async (response) => {
        const bytes = Buffer.concat(await response.toArray());
        const isJson = /json/.test(response.headers["content-type"]) && !response.headers["content-encoding"];
        const text = bytes.toString();
        resolve({
          status: response.statusCode,
          headers: response.headers,
          bytes,
          text,
          json: isJson && JSON.parse(text),
        });
      });
      outgoing.on("error", reject).end(body);
    });

  /** A route of the API. A list stands for a parameter that is repeated. */
  function get(route, parameters = {}, options = {}) {
    const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
    return send(`/api/v1/${route}?${new URLSearchParams(pairs)}`, options);
  }

  function stop() {
    child.kill("SIGTERM");
    return exited;
  }

  const metric = async (name) => Number(new RegExp(`^${name} (.*)`, "m").exec((await send("/metrics")).text)?.[1]);
  return { url, child, send, get, metric, stop, log: () => log };
}
