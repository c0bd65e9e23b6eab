import { FileX } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { get } from "../core/api.ts";
import { shortCommit } from "../core/format.ts";
import { useKeys } from "../core/keys.ts";
import { fileHref } from "../core/links.ts";
import { useOrigins } from "../core/origins.ts";
import { currentRoute, navigate } from "../core/router.ts";
import { useRequest } from "../core/use-request.ts";
import { Blank, Failure, Notice } from "../ui/bits.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CodeView } from "./code-view.tsx";
import type { LoadedFile } from "./file.ts";
import { FileBar } from "./file-bar.tsx";
import type { FileView } from "./file-view.ts";
import { pinOf, type Selection, selectionOf } from "./selection.ts";

const NO_TEXT = {
  text: "This file is empty",
  binary: "This file is binary",
  omitted: "This file's text is not indexed",
};

function GoToLine({ onClose, onLine }: { onClose: () => void; onLine: (selection: Selection) => void }) {
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const selection = selectionOf(String(new FormData(event.target as HTMLFormElement).get("line")).trim());
    if (!selection) return;
    onClose();
    onLine(selection);
  };
  return (
    <Dialog title="Go to line" onClose={onClose}>
      <form class="inline-form" onSubmit={onSubmit}>
        <input class="field" name="line" aria-label="Line" placeholder="12, or 12-20" autocomplete="off" />
        <button type="submit" class="button primary">
          Go
        </button>
      </form>
    </Dialog>
  );
}

/** What has become of the place that a permanent link was made for. */
function Drift({ file, view: { commit, drift } }: { file: LoadedFile; view: FileView }) {
  if (!drift) return null;
  const then = commit && file.ref && file.url?.replace(file.ref.commit, commit);
  return (
    <Notice>
      This file has changed since the link was made{commit && ` at ${shortCommit(commit)}`}.{" "}
      {drift === "moved" ? "The chosen lines are shown where they are now." : "The chosen line is no longer in it."}{" "}
      {then && (
        <a href={then} target="_blank" rel="noreferrer">
          See it as it was
        </a>
      )}
    </Notice>
  );
}

/** Brings a line into view unless it is, and has Tab go on from it. */
function reveal(line: number): void {
  const link = document.querySelector<HTMLElement>(`.code-view [data-number="${line}"]`);
  if (!link) return;
  const { top } = link.getBoundingClientRect();
  const bar = document.querySelector(".file-bar")?.getBoundingClientRect().bottom ?? 0;
  if (top < bar || top > innerHeight * 0.9) link.scrollIntoView({ block: "start" });
  link.focus({ preventScroll: true });
}

export function FileContent({ file, view, onOutline }: { file: LoadedFile; view: FileView; onOutline: () => void }) {
  const { selection, showsBlame, href } = view;
  const asked = useOrigins(file.ref ? [] : [file])(file);
  const origin = file.ref ? file : asked?.branches && asked;
  const blameKey = showsBlame ? `blame ${fileHref(file.address)}` : undefined;
  const blame = useRequest(blameKey, (signal) => get("blame", file.address, signal));
  const [asksLine, setAsksLine] = useState(false);
  useLayoutEffect(() => {
    const { isRevisit, shown } = currentRoute();
    // After Back the browser restores the position, if the file is there at once.
    const isRestored = isRevisit && shown.has("revealed");
    shown.set("revealed", true);
    if (selection && !isRestored) reveal(selection.from);
  }, [selection?.from, selection?.to]);

  const replace = (to: string) => navigate(to, { as: "replace", keepsScroll: true });
  const select = (selection: Selection) => replace(href({ selection }));
  const onLine = (line: number, isExtension: boolean): void => {
    const anchor = isExtension && selection ? selection.from : line;
    select({ from: Math.min(anchor, line), to: Math.max(anchor, line) });
  };
  const step = (by: number) => onLine(Math.max(1, Math.min(file.lines.length, (selection?.from ?? 0) + by)), false);
  const permalink = () =>
    href({ ref: file.ref?.name, commit: file.ref?.commit, pin: selection && pinOf(file.lines[selection.from - 1]) });
  useKeys({
    b: () => origin && navigate(href({ blame: !showsBlame }), { keepsScroll: true }),
    l: () => setAsksLine(true),
    y: () => replace(permalink()),
    j: () => step(1),
    k: () => step(-1),
  });

  return (
    <>
      <Drift file={file} view={view} />
      <Failure error={blame.error} retry={blame.reload} />
      {file.kind === "partlyBinary" && <Notice>This file holds NUL bytes. Only its text is shown.</Notice>}
      <div class="card" aria-busy={blame.isLoading}>
        <FileBar file={file} origin={origin} view={view} permalink={permalink} onOutline={onOutline} />
        {file.lines.length === 0 ? (
          <Blank icon={FileX} title={NO_TEXT[file.kind === "partlyBinary" ? "binary" : file.kind]} />
        ) : (
          <CodeView
            file={file}
            selection={selection}
            name={view.name}
            blame={showsBlame ? blame.data : undefined}
            lineHref={view.lineHref}
            onLine={onLine}
            onName={(name) => navigate(href({ name }), { keepsScroll: true })}
          />
        )}
      </div>
      {asksLine && <GoToLine onClose={() => setAsksLine(false)} onLine={select} />}
    </>
  );
}
