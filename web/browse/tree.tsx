import { ChevronRight, File, Folder, FolderOpen } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { FileAddress, TreeReply } from "../../src/front/http/api-types.ts";
import { get } from "../core/api.ts";
import { number } from "../core/format.ts";
import { moveFocus } from "../core/keys.ts";
import { fileHref, treeHref } from "../core/links.ts";
import { type Request, useRequest } from "../core/use-request.ts";
import { Failure } from "../ui/bits.tsx";
import { useRowInView } from "./row-in-view.ts";

const FIRST_ENTRIES = 500;

export const childOf = (directory: FileAddress, name: string): FileAddress => ({
  ...directory,
  path: directory.path ? `${directory.path}/${name}` : name,
});

export const useEntries = (directory: FileAddress): Request<TreeReply & { directory: FileAddress }> =>
  useRequest(treeHref(directory), async (signal) => ({ ...(await get("tree", directory, signal)), directory }));

interface Props {
  readonly at: FileAddress;
  /** The path that the page shows. */
  readonly current: string;
}

const leadsTo = ({ path }: FileAddress, current: string): boolean => `${current}/`.startsWith(`${path}/`);

function Directory({ at, name, current }: Props & { name: string }) {
  const isOnPath = leadsTo(at, current);
  const [isOpen, setOpen] = useState(isOnPath);
  useLayoutEffect(() => {
    if (isOnPath) setOpen(true);
  }, [isOnPath, current]);
  return (
    <li>
      <button type="button" class="row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight class="twist" />
        {isOpen ? <FolderOpen class="folder" /> : <Folder class="folder" />}
        <span class="clipped">{name}</span>
      </button>
      {isOpen && <Entries at={at} current={current} />}
    </li>
  );
}

function Leaf({ at, name, current }: Props & { name: string }) {
  const isCurrent = at.path === current;
  const link = useRowInView(isCurrent);
  return (
    <li>
      <a ref={link} class="row leaf" href={fileHref(at)} aria-current={isCurrent && "page"} title={name}>
        <File />
        <span class="clipped">{name}</span>
      </a>
    </li>
  );
}

function Entries({ at, current }: Props) {
  const { data, error, reload } = useEntries(at);
  const [limit, setLimit] = useState(FIRST_ENTRIES);
  if (error) return <Failure error={error} retry={reload} />;
  const entries = data?.entries ?? [];
  const shown = entries.filter(({ name }, i) => i < limit || leadsTo(childOf(at, name), current));
  return (
    <ul>
      {shown.map(({ name, kind }) => {
        const Entry = kind === "directory" ? Directory : Leaf;
        return <Entry key={name} at={childOf(at, name)} name={name} current={current} />;
      })}
      {shown.length < entries.length && (
        <li>
          <button type="button" class="row leaf" onClick={() => setLimit(limit * 4)}>
            {number(entries.length - shown.length)} more
          </button>
        </li>
      )}
    </ul>
  );
}

function onKeyDown(event: KeyboardEvent): void {
  const row = event.target as HTMLElement;
  const expanded = row.getAttribute("aria-expanded");
  if (event.altKey || event.metaKey) return;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") moveFocus(".tree .row", event.key === "ArrowUp" ? -1 : 1);
  else if (event.key === "ArrowRight" && expanded === "false") row.click();
  else if (event.key === "ArrowLeft" && expanded === "true") row.click();
  else if (event.key === "ArrowLeft") row.closest("ul")?.closest("li")?.querySelector("button")?.focus();
  else return;
  event.preventDefault();
}

export function Tree({ address }: { address: FileAddress }) {
  return (
    <nav class="tree pane-body" aria-label="Files" onKeyDown={onKeyDown}>
      <Entries key={address.repo} at={{ ...address, path: "" }} current={address.path} />
    </nav>
  );
}
