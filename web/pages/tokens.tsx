import { KeyRound } from "lucide-preact";
import { useState } from "preact/hooks";
import type { NewToken, NewTokenReply, TokenInfo, TokensReply } from "../../src/auth/api-types.ts";
import { send } from "../core/api.ts";
import { useAction, useRequest } from "../core/use-request.ts";
import { Blank, CopyButton, Failure, Time, useTitle } from "../ui/bits.tsx";
import { Dialog } from "../ui/dialog.tsx";

const LIFETIMES = [30, 90, 365];

function NewTokenForm({ onCreate }: { onCreate: (token: NewToken) => void }) {
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const fields = new FormData(form);
    onCreate({ name: String(fields.get("name")), days: Number(fields.get("days")) });
    form.reset();
  };
  return (
    <form class="inline-form" onSubmit={onSubmit}>
      <input
        class="field"
        name="name"
        aria-label="Name"
        placeholder="What is it for?"
        maxLength={100}
        autocomplete="off"
        required
      />
      <select class="button" name="days" aria-label="Expires">
        {LIFETIMES.map((days) => (
          <option key={days} value={days}>
            {days} days
          </option>
        ))}
      </select>
      <button type="submit" class="button primary">
        Create token
      </button>
    </form>
  );
}

function Day({ at }: { at: string }) {
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleDateString("en", { dateStyle: "medium" })}
    </time>
  );
}

function Expiry({ expiresAt, renewableUntil, isHeld }: TokenInfo) {
  return (
    <>
      <Day at={expiresAt} />
      {renewableUntil && (
        <p>
          Each sign-in extends it, up to <Day at={renewableUntil} />.
        </p>
      )}
      {isHeld && <p>Held since a backup was restored. It is refused until an administrator releases it.</p>}
    </>
  );
}

function TokenTable({ tokens, onRevoke }: TokensReply & { onRevoke: (token: TokenInfo) => void }) {
  if (tokens.length === 0) return <Blank icon={KeyRound} title="You have no tokens" />;
  return (
    <table class="card">
      <thead>
        <tr>
          <th>Name</th>
          <th class="wide-only">Created</th>
          <th>Expires</th>
          <th>
            <span class="hidden">Revoke</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {tokens.map((token) => (
          <tr key={token.id}>
            <th scope="row" class="token-name">
              {token.name}
            </th>
            <td class="wide-only">
              <Time at={token.createdAt} />
            </td>
            <td>
              <Expiry {...token} />
            </td>
            <td class="control">
              <button
                type="button"
                class="button danger"
                aria-label={`Revoke ${token.name}`}
                onClick={() => onRevoke(token)}
              >
                Revoke
              </button>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function TokensPage() {
  const { data, error, reload } = useRequest("tokens", () => send<TokensReply>("GET", "auth/tokens"));
  // Several, since the next may be made before the last was copied.
  const [created, setCreated] = useState<readonly NewTokenReply[]>([]);
  const [doomed, setDoomed] = useState<TokenInfo>();
  const action = useAction();
  useTitle("API tokens");
  const create = (token: NewToken) =>
    action.run(async () => {
      const made = await send<NewTokenReply>("POST", "auth/tokens", token);
      setCreated((earlier) => [...earlier, made]);
      reload();
    });
  const revoke = ({ id }: TokenInfo): void => {
    setDoomed(undefined);
    action.run(async () => {
      await send("DELETE", `auth/tokens/${encodeURIComponent(id)}`).finally(reload);
      setCreated((earlier) => earlier.filter((token) => token.id !== id));
    });
  };
  return (
    <main id="main" class="page" tabIndex={-1}>
      <div>
        <h1>API tokens</h1>
        <p class="lead">
          A token lets a script or <code>dowse --server</code> read what you may read. Give it as{" "}
          <code>DOWSE_TOKEN</code>, or as a bearer token.
        </p>
      </div>
      <Failure error={error ?? action.error} />
      {data && <NewTokenForm onCreate={create} />}
      {created.map(({ id, name, token, expiresAt }) => (
        <div key={id} role="alert" class="notice secret">
          <KeyRound />
          <p>
            Copy <b>{name}</b> now. It is not shown again, and works until <Day at={expiresAt} />.
          </p>
          <code>{token}</code>
          <CopyButton label="Copy token" text={() => token} />
        </div>
      ))}
      {data && <TokenTable {...data} onRevoke={setDoomed} />}
      {doomed && (
        <Dialog title={`Revoke ${doomed.name}?`} onClose={() => setDoomed(undefined)}>
          <p>Whatever uses this token stops working at once.</p>
          <button type="button" class="button danger" onClick={() => revoke(doomed)}>
            Revoke token
          </button>
        </Dialog>
      )}
    </main>
  );
}
