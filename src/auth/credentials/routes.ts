import { type Context, Hono } from "hono";
import { DowseError } from "../../base/errors.ts";
import type { NewToken, TokensReply } from "../api-types.ts";
import type { Caller } from "../sign-in/authenticator.ts";
import { type Credentials, infoOf } from "./credentials.ts";

/** A person's own API tokens. */
export function tokenRoutes(credentials: Credentials, callerOf: (c: Context) => Promise<Caller>): Hono {
  async function personIn(c: Context): Promise<string> {
    const { signedInPerson } = await callerOf(c);
    if (signedInPerson) return signedInPerson;
    throw new DowseError(
      "forbidden",
      "tokens are managed after single sign-on, or by `dowse token` on the server's machine",
    );
  }
  return new Hono()
    .get("/tokens", async (c) => {
      const id = await personIn(c);
      const [tokens, person] = await Promise.all([credentials.tokensOf(id), credentials.person(id)]);
      return c.json({ tokens: tokens.map((token) => infoOf(token, person)) } satisfies TokensReply);
    })
    .post(async (c) => {
      const person = await personIn(c);
      const request = await c.req.json<NewToken | null>().catch(() => null);
      if (!request) throw new DowseError("bad-argument", 'the body is not JSON such as {"name": "laptop", "days": 90}');
      return c.json(await credentials.createToken(request, { person }), 201);
    })
    .delete("/tokens/:id", async (c) => {
      const token = (await credentials.tokensOf(await personIn(c))).find(({ id }) => id === c.req.param("id"));
      if (!token) throw new DowseError("not-found", "you have no token with that id");
      await credentials.revokeToken(token);
      return c.body(null, 204);
    });
}
