// What the pages of a file and of a directory share: the tree, the branch picker and the path.
import { GitBranch, PanelLeft, Search } from "lucide-preact";
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { FileAddress, Ref } from "../../src/front/http/api-types.ts";
import { useKeys } from "../core/keys.ts";
import { treeHref } from "../core/links.ts";
import { navigate } from "../core/router.ts";
import { focusSearchBox } from "../search/search-box.tsx";
import { searchHref } from "../search/state.ts";
import { CopyButton } from "../ui/bits.tsx";
import { Tree } from "./tree.tsx";

interface Props {
  readonly address: FileAddress;
  readonly refs: readonly Ref[];
  /** This page at another branch or tag. */
  readonly hrefAt: (ref: string) => string;
  readonly isBusy: boolean;
  readonly side?: ComponentChildren;
  readonly children: ComponentChildren;
}

function BranchPicker({ address, refs, hrefAt }: Props) {
  if (refs.length === 0) return null;
  const shown = refs.find(({ name }) => name === address.ref) ?? refs.find(({ commit }) => commit === address.ref);
  const group = (kind: Ref["kind"], label: string) => {
    const names = refs.filter((ref) => ref.kind === kind).map(({ name }) => <option key={name}>{name}</option>);
    return names.length > 0 && <optgroup label={label}>{names}</optgroup>;
  };
  return (
    <div class="branch-picker">
      <GitBranch />
      <select
        class="button"
        aria-label="Branch or tag"
        value={(shown ?? refs[0]).name}
        onChange={({ currentTarget }) => navigate(hrefAt(currentTarget.value), { keepsScroll: true })}
      >
        {group("branch", "Branches")}
        {group("tag", "Tags")}
      </select>
    </div>
  );
}

function Breadcrumbs({ address: { repo, path, ref } }: Props) {
  const parts = path ? path.split("/") : [];
  const names = [repo, ...parts];
  return (
    <h1 class="breadcrumbs">
      {names.slice(0, -1).map((name, depth) => (
        <Fragment key={depth}>
          <a href={treeHref({ repo, ref, path: parts.slice(0, depth).join("/") })}>{name}</a>
          <span class="slash">/</span>
        </Fragment>
      ))}
      <b>{names.at(-1)}</b>
    </h1>
  );
}

export function Frame(props: Props) {
  const { address, isBusy, side, children } = props;
  const { repo, path } = address;
  const [showsTree, setShowsTree] = useState(false);
  useLayoutEffect(() => setShowsTree(false), [path]);
  const findFile = (): void => {
    navigate(searchHref({ mode: "paths", chosen: { repo } }));
    focusSearchBox();
  };
  useKeys({ t: findFile });
  return (
    <main id="main" class="browse" tabIndex={-1}>
      <div class="path-bar">
        <button
          type="button"
          class="button icon narrow-only"
          aria-label="Files"
          aria-expanded={showsTree}
          onClick={() => setShowsTree(!showsTree)}
        >
          <PanelLeft />
        </button>
        <Breadcrumbs {...props} />
        {path && <CopyButton label="Copy path" text={() => path} />}
      </div>
      <div class="pane tree-pane" data-open={showsTree}>
        <div class="pane-head">
          <BranchPicker {...props} />
          <button type="button" class="button" onClick={findFile}>
            <Search /> Go to file
          </button>
        </div>
        <Tree address={address} />
      </div>
      <div class="browse-body" aria-busy={isBusy}>
        {children}
      </div>
      {side}
    </main>
  );
}
