import { useLayoutEffect, useRef } from "preact/hooks";
import { CloseButton } from "../ui/bits.tsx";
import type { LoadedFile } from "./file.ts";
import type { FileView } from "./file-view.ts";
import { NameLookup } from "./name-lookup.tsx";
import { Outline } from "./outline.tsx";

interface Props {
  readonly file: LoadedFile;
  readonly view: FileView;
  /** Whether it was asked for. Otherwise it shows only where there is room. */
  readonly isAsked: boolean;
  readonly onClose: () => void;
}

/** A name's definitions and uses, or else the file's outline. */
export function FileSide({ file, view: { name, selection, lineHref }, isAsked, onClose }: Props) {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (name) pane.current?.focus({ preventScroll: true });
  }, [name]);
  return (
    <section ref={pane} class="pane side-pane" aria-labelledby="side-title" data-open={isAsked} tabIndex={-1}>
      <div class="pane-head">
        <h2 id="side-title" class="clipped">
          {name ? <code>{name}</code> : "Outline"}
        </h2>
        <CloseButton onClose={onClose} />
      </div>
      {name ? (
        <NameLookup name={name} from={file.address} otherRef={file.ref?.isDefault ? undefined : file.ref?.name} />
      ) : (
        <Outline key={file.path} outline={file.outline} line={selection?.from} lineHref={lineHref} />
      )}
    </section>
  );
}
