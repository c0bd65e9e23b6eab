import { Link, ListTree } from "lucide-preact";
import type { Origin } from "../../src/front/http/api-types.ts";
import { apiHref } from "../core/api.ts";
import { bytes, counted, splitPath } from "../core/format.ts";
import { CopyButton, HostLink, LanguageDot } from "../ui/bits.tsx";
import { LastCommit } from "../ui/commit.tsx";
import type { LoadedFile } from "./file.ts";
import type { FileView } from "./file-view.ts";

interface Props {
  readonly file: LoadedFile;
  /** None outside git. */
  readonly origin: Origin | undefined;
  readonly view: FileView;
  readonly permalink: () => string;
  readonly onOutline: () => void;
}

export function FileBar({ file, origin, view: { showsBlame, href }, permalink, onOutline }: Props) {
  return (
    <div class="bar file-bar">
      {origin && (
        <div class="segments">
          <a href={href({ blame: false })} aria-current={!showsBlame} data-keeps-scroll>
            Code
          </a>
          <a href={href({ blame: true })} aria-current={showsBlame} data-keeps-scroll>
            Blame
          </a>
        </div>
      )}
      <div class="facts">
        <b class="clipped wide-only">{splitPath(file.path)[1]}</b>
        <span class="fact">
          <LanguageDot language={file.language} />
          {[file.language, counted(file.lineCount, "line"), bytes(file.size)].filter(Boolean).join(" · ")}
        </span>
        <LastCommit commit={origin?.lastCommit} />
      </div>
      <div class="actions">
        <a class="button quiet" href={apiHref("raw", file.address)} target="_self">
          Raw
        </a>
        <CopyButton label="Copy permanent link" icon={Link} text={() => new URL(permalink(), document.baseURI).href} />
        <HostLink url={origin?.url} />
        <button type="button" class="button icon quiet" aria-label="Outline" title="Outline" onClick={onOutline}>
          <ListTree />
        </button>
      </div>
    </div>
  );
}
