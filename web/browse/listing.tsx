import { File, Folder } from "lucide-preact";
import { useState } from "preact/hooks";
import type { FileAddress } from "../../src/front/http/api-types.ts";
import { counted } from "../core/format.ts";
import { moveFocus, useKeys } from "../core/keys.ts";
import { fileHref, treeHref } from "../core/links.ts";
import { Failure } from "../ui/bits.tsx";
import { childOf, useEntries } from "./tree.tsx";

const FIRST_ENTRIES = 1000;

export function Listing({ address }: { address: FileAddress }) {
  const { data, error, reload } = useEntries(address);
  const [limit, setLimit] = useState(FIRST_ENTRIES);
  useKeys({ j: () => moveFocus(".listing a", 1), k: () => moveFocus(".listing a", -1) });
  if (error || !data) return <Failure error={error} retry={reload} />;
  const { entries, directory } = data;
  const directories = entries.filter(({ kind }) => kind === "directory").length;
  return (
    <div class="card">
      <div class="bar fact">
        {counted(directories, "directory", "directories")} · {counted(entries.length - directories, "file")}
      </div>
      <ul class="listing">
        {entries.slice(0, limit).map(({ name, kind }) => (
          <li key={name}>
            <a class="row" href={(kind === "file" ? fileHref : treeHref)(childOf(directory, name))}>
              {kind === "file" ? <File /> : <Folder class="folder" />}
              <span class="clipped">{name}</span>
            </a>
          </li>
        ))}
        {entries.length > limit && (
          <li>
            <button type="button" class="row" onClick={() => setLimit(limit * 4)}>
              Show more
            </button>
          </li>
        )}
      </ul>
    </div>
  );
}
