// Small pieces that several pages share.
import { Check, CircleAlert, Copy, ExternalLink, Info, type LucideIcon, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { DefinitionKind, Omission } from "../../src/front/http/api-types.ts";
import { counted, relativeTime, sentence } from "../core/format.ts";

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = title ? `${title} · dowse` : "dowse";
  }, [title]);
}

export function Time({ at }: { at: string | number }) {
  const date = new Date(at);
  return (
    <time dateTime={date.toJSON()} title={date.toLocaleString()}>
      {relativeTime(date)}
    </time>
  );
}

export function Notice({ children }: { children: ComponentChildren }) {
  return (
    <div class="notice">
      <Info />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error, retry }: { error?: Error; retry?: () => void }) {
  if (!error) return null;
  return (
    <div class="notice danger" role="alert">
      <CircleAlert />
      <div class={error.message.includes("\n") ? "message diagram" : "message"}>{sentence(error.message)}</div>
      {retry && (
        <button type="button" class="link" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Blank({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="blank">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

const LISTED_OMISSIONS = 200;

export function Omissions({ omissions, verb }: { omissions: readonly Omission[]; verb: string }) {
  if (omissions.length === 0) return null;
  return (
    <details class="omissions">
      <summary>
        {counted(omissions.length, "item")} could not be {verb}
      </summary>
      <ul>
        {omissions.slice(0, LISTED_OMISSIONS).map(({ path, reason }) => (
          <li key={path}>
            <code>{path}</code> {reason}
          </li>
        ))}
        {omissions.length > LISTED_OMISSIONS && <li>and {counted(omissions.length - LISTED_OMISSIONS, "other")}</li>}
      </ul>
    </details>
  );
}

/** The colours that GitHub Linguist gives to languages, which the build fills in. */
declare const LANGUAGE_COLOURS: Readonly<Record<string, string>>;

export function LanguageDot({ language }: { language: string | null }) {
  return (
    <svg class="dot" viewBox="0 0 10 10" aria-hidden="true">
      <circle cx="5" cy="5" r="4.5" fill={LANGUAGE_COLOURS[language ?? ""] ?? "#8b949e"} />
    </svg>
  );
}

export function KindBadge({ kind }: { kind: DefinitionKind }) {
  return (
    <span class="kind" data-kind={kind}>
      {kind}
    </span>
  );
}

export function HostLink({ url }: { url?: string }) {
  const host = /^https?:\/\/([^/]+)/.exec(url ?? "")?.[1];
  if (!host) return null;
  const label = `Open on ${host}`;
  return (
    <a class="button icon quiet" href={url} target="_blank" rel="noreferrer" title={label} aria-label={label}>
      <ExternalLink />
    </a>
  );
}

const COPIED_MS = 1500;

/** Browsers keep the clipboard from a page that came by plain HTTP. There the text is offered for copying by hand. */
export function CopyButton({
  label,
  text,
  icon: Icon = Copy,
}: {
  label: string;
  text: () => string;
  icon?: LucideIcon;
}) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = isCopied ? setTimeout(() => setCopied(false), COPIED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = async (): Promise<void> => {
    const value = text();
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
    } catch {
      prompt(label, value);
    }
  };
  return (
    <button type="button" class="button icon quiet" title={label} aria-label={label} onClick={copy}>
      {isCopied ? <Check class="success" /> : <Icon />}
      <span class="hidden" role="status">
        {isCopied && "Copied"}
      </span>
    </button>
  );
}

export function CloseButton({ onClose }: { onClose: () => void }) {
  return (
    <button type="button" class="button icon quiet" aria-label="Close" onClick={onClose}>
      <X />
    </button>
  );
}
