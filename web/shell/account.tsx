import { Activity, CircleUser, Keyboard, KeyRound, LogOut, Monitor, Moon, Sun } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { SessionReply } from "../../src/auth/api-types.ts";
import { endSession, get, send } from "../core/api.ts";
import { useAction, useRequest } from "../core/use-request.ts";
import { Failure } from "../ui/bits.tsx";
import { setTheme, storedTheme, type Theme } from "./theme.ts";

const THEMES = [
  ["system", "System theme", Monitor],
  ["light", "Light theme", Sun],
  ["dark", "Dark theme", Moon],
] as const;

function ThemeChoice() {
  const [chosen, setChosen] = useState(storedTheme);
  const choose = (theme: Theme): void => {
    setChosen(theme);
    setTheme(theme);
  };
  return (
    <div class="theme-choice">
      Theme
      <div class="segments">
        {THEMES.map(([theme, label, Icon]) => (
          <button
            key={theme}
            type="button"
            aria-label={label}
            title={label}
            aria-pressed={theme === chosen}
            onClick={() => choose(theme)}
          >
            <Icon />
          </button>
        ))}
      </div>
    </div>
  );
}

/** Changes with every sign-out, in whichever window. */
const SIGN_OUT_KEY = `dowse-sign-out ${document.baseURI}`;

async function signOut(): Promise<void> {
  await endSession();
  localStorage.setItem(SIGN_OUT_KEY, String(Math.random()));
  location.assign("auth/signed-out");
}

/** Takes the code off the screen after a sign-out: in other windows, and in a page that Back brings out of the browser's memory. */
function followSignOut(): () => void {
  const seen = localStorage.getItem(SIGN_OUT_KEY);
  const listening = new AbortController();
  const check = (): void => {
    if (localStorage.getItem(SIGN_OUT_KEY) === seen) return;
    document.body.replaceChildren();
    location.reload();
  };
  for (const event of ["storage", "pageshow"]) addEventListener(event, check, { signal: listening.signal });
  return () => listening.abort();
}

const closeMenu = () => document.getElementById("account")?.hidePopover();

export function Account({ onKeys }: { onKeys: () => void }) {
  const { data: me } = useRequest("me", (signal) => get("me", {}, signal));
  const { data: session } = useRequest("session", () => send<SessionReply>("GET", "auth/session"));
  const action = useAction();
  useEffect(followSignOut, []);
  const showKeys = (): void => {
    closeMenu();
    onKeys();
  };
  return (
    <>
      <button type="button" class="button icon quiet" popovertarget="account" aria-label="Account and settings">
        <CircleUser class="large" />
      </button>
      <div id="account" class="menu" popover="auto">
        {session?.canSignOut && (
          <p class="clipped">
            Signed in as <b>{me?.name}</b>
          </p>
        )}
        <a class="row narrow-only" href="status" onClick={closeMenu}>
          <Activity /> Status
        </a>
        {session?.hasTokens && (
          <a class="row" href="tokens" onClick={closeMenu}>
            <KeyRound /> API tokens
          </a>
        )}
        <button type="button" class="row" onClick={showKeys}>
          <Keyboard /> Keyboard shortcuts
        </button>
        {session?.canSignOut && (
          <button type="button" class="row" onClick={() => action.run(signOut)}>
            <LogOut /> Sign out
          </button>
        )}
        <Failure error={action.error} />
        <ThemeChoice />
        <p class="aside">
          dowse {me?.version}
          {me?.masksEmail && " · e-mail addresses are masked"}
        </p>
      </div>
    </>
  );
}
