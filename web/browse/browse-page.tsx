import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { get } from "../core/api.ts";
import { splitPath } from "../core/format.ts";
import { useKeys } from "../core/keys.ts";
import { fileHref, treeHref } from "../core/links.ts";
import { navigate, useRoute } from "../core/router.ts";
import { useRequest } from "../core/use-request.ts";
import { Failure, useTitle } from "../ui/bits.tsx";
import { loadFile } from "./file.ts";
import { FileContent } from "./file-content.tsx";
import { FileSide } from "./file-side.tsx";
import { addressIn, type FileView, fileViewOf } from "./file-view.ts";
import { Frame } from "./frame.tsx";
import { Listing } from "./listing.tsx";

/** The pane beside the code. The outline shows unasked where there is room for it. */
function useSide(view: FileView) {
  const [choice, setChoice] = useState<"open" | "closed" | "auto">("auto");
  const [openings, setOpenings] = useState(0);
  useLayoutEffect(() => {
    if (openings > 0) document.getElementById("outline-filter")?.focus({ preventScroll: true });
  }, [openings]);
  const dropName = () => navigate(view.href({ name: undefined }), { keepsScroll: true });
  const openOutline = (): void => {
    if (view.name) dropName();
    setChoice("open");
    setOpenings(openings + 1);
  };
  const close = (): void => {
    if (view.name) dropName();
    else setChoice("closed");
    document.querySelector<HTMLElement>(".selected .line-link")?.focus({ preventScroll: true });
  };
  const toggleOutline = () => (document.getElementById("outline-filter")?.checkVisibility() ? close() : openOutline());
  const isAsked = !!view.name || choice === "open";
  useKeys({ o: openOutline, Escape: () => isAsked && close() });
  return { isAsked, isWelcome: choice === "auto" && !view.showsBlame, close, toggleOutline };
}

/** A file or a directory. They are one page, so that the tree keeps its state between them. */
export function BrowsePage() {
  const route = useRoute();
  const address = addressIn(route);
  const isFile = route.page === "file";
  const request = useRequest(isFile ? fileHref(address) : undefined, (signal) => loadFile(address, signal));
  const repos = useRequest(isFile ? undefined : "repos", (signal) => get("repos", {}, signal));
  const file = isFile && !request.error ? request.data : undefined;
  // The file before stays in view while this one loads, and keeps its own lines chosen.
  const settledRoute = useRef(route);
  if (!request.isLoading) settledRoute.current = route;
  const view = useMemo(() => fileViewOf(settledRoute.current, file?.lines), [settledRoute.current, file]);
  const { isAsked, isWelcome, close, toggleOutline } = useSide(view);
  useTitle(`${splitPath(address.path)[1] || "Files"} · ${address.repo}`);

  const side = file && (isAsked || (isWelcome && file.outline.length > 0)) && (
    <FileSide file={file} view={view} isAsked={isAsked} onClose={close} />
  );
  const refs = file?.refs ?? repos.data?.repositories.find(({ name }) => name === address.repo)?.refs ?? [];
  const hrefAt = (ref: string) => (isFile ? view.href({ ref }) : treeHref({ ...address, ref }));
  return (
    <Frame address={address} refs={refs} hrefAt={hrefAt} isBusy={request.isLoading} side={side}>
      {isFile ? <Failure error={request.error} retry={request.reload} /> : <Listing address={address} />}
      {file && <FileContent key={fileHref(file.address)} file={file} view={view} onOutline={toggleOutline} />}
    </Frame>
  );
}
