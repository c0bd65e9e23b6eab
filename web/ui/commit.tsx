import { GitCommitHorizontal } from "lucide-preact";
import type { Hit } from "../../src/front/http/api-types.ts";
import { shortCommit } from "../core/format.ts";
import { Time } from "./bits.tsx";

export function LastCommit({ commit }: { commit: Hit["lastCommit"] }) {
  if (!commit) return null;
  return (
    <span class="fact commit">
      <GitCommitHorizontal />
      <code>{shortCommit(commit.id)}</code>
      <span class="clipped" title={commit.email}>
        {commit.author}
      </span>
      <Time at={commit.date} />
    </span>
  );
}
